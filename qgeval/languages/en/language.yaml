# English is the default, so it also stands for files whose language nobody stated.
windows_encodings: [cp1252, cp1256]
datasheet_option: 41
models:
  bertscore: FacebookAI/roberta-large
  bleurt: lucadiliello/BLEURT-20
  reader: deepset/roberta-base-squad2
  language_model: openai-community/gpt2
  cross_encoder: cross-encoder/ms-marco-MiniLM-L6-v2
  likelihood: google/flan-t5-base
  answerer: google/flan-t5-base
  toxicity: unitary/toxic-bert
  qpp: cross-encoder/quora-roberta-base
  embedding: sentence-transformers/all-MiniLM-L6-v2
  entity: dslim/bert-base-NER
  entailment: cross-encoder/nli-MiniLM2-L6-H768
