right_to_left: true
windows_encodings: [cp1256]
datasheet_option: 7
models:
  bertscore: google-bert/bert-base-multilingual-cased
  bleurt: lucadiliello/BLEURT-20
  reader: deepset/xlm-roberta-base-squad2
  language_model: aubmindlab/aragpt2-base
  cross_encoder: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
  likelihood: bigscience/mt0-base
  answerer: bigscience/mt0-base
  toxicity: textdetox/xlmr-large-toxicity-classifier
  embedding: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  entity: Davlan/bert-base-multilingual-cased-ner-hrl
  entailment: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
