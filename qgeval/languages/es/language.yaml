# A language model wrote the files of this folder, and no native speaker has checked them.
windows_encodings: [cp1252]
models:
  bertscore: google-bert/bert-base-multilingual-cased
  bleurt: lucadiliello/BLEURT-20
  reader: deepset/xlm-roberta-base-squad2
  language_model: datificate/gpt2-small-spanish
  cross_encoder: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
  likelihood: bigscience/mt0-base
  answerer: bigscience/mt0-base
  toxicity: unitary/multilingual-toxic-xlm-roberta
  embedding: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  entity: Davlan/bert-base-multilingual-cased-ner-hrl
  entailment: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
