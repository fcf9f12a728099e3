# A language model wrote the files of this folder, and no native speaker has checked them.
# From the characters read in a minute (Trauzettel-Klosinski and Dietz, 2012).
reading_effort: 3.9
windows_encodings: [gb18030]
models:
  bertscore: google-bert/bert-base-multilingual-cased
  bleurt: lucadiliello/BLEURT-20
  reader: deepset/xlm-roberta-base-squad2
  language_model: Qwen/Qwen2.5-0.5B
  cross_encoder: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
  likelihood: bigscience/mt0-base
  answerer: bigscience/mt0-base
  toxicity: textdetox/xlmr-large-toxicity-classifier
  embedding: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  entity: Davlan/bert-base-multilingual-cased-ner-hrl
  entailment: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
