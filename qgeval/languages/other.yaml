# What holds for a language that has no folder. Scripts go by their codes in ISO 15924.
models:
  bertscore: google-bert/bert-base-multilingual-cased
  bleurt: lucadiliello/BLEURT-20
  reader: deepset/xlm-roberta-base-squad2
  cross_encoder: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
  likelihood: bigscience/mt0-base
  answerer: bigscience/mt0-base
  embedding: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  entailment: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli

# Added to the English prompts.
write_in: Write in {language}.
write_in_unnamed: Write in the language of the text.

# From the characters read in a minute (Trauzettel-Klosinski and Dietz, 2012).
reading_efforts: {Hans: 3.9, Hant: 3.9, Jpan: 2.8}

right_to_left: [Adlm, Arab, Aran, Hebr, Mand, Nkoo, Rohg, Samr, Syrc, Thaa, Yezi]

# Any other script gets `intl`, which also splits off punctuation beyond ASCII.
bleu_tokenizers:
  Latn: 13a
  Hans: zh
  Hant: zh
  Hani: zh
  Jpan: char
  Thai: char
  Laoo: char
  Khmr: char
  Mymr: char

question_marks: {Arab: ؟, Hans: ？, Hant: ？, Jpan: ？}

# By language, or else by script. A file in any other language must be Unicode, or name its encoding.
windows_encodings:
  cp1250: [bs, cs, hr, hu, pl, ro, sk, sl, sq]
  cp1251: [Cyrl]
  cp1252: [af, br, ca, da, de, eu, fi, fo, fr, fy, ga, gd, gl, id, is, it, lb, ms, nb, nl, nn, "no", oc, sv, sw]
  cp1253: [Grek]
  cp1254: [az, tr]
  cp1255: [Hebr]
  cp1256: [Arab]
  cp1257: [et, lt, lv]
  cp874: [Thai]
  cp932: [Jpan]
  cp949: [Kore]
  gb18030: [Hans]
  big5hkscs: [Hant]
