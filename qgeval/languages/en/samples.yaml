# Saved calibrations hold the scores of these four, so they must never change.
passage: Dr. Ilse Varga built the lighthouse in 1887. Its keepers burned oil, and later gas.
answer: Ilse Varga
reference: Who built the lighthouse?
questions:
- Who was building the lighthouse in 1887?
- When did the keepers leave, and why?
- burning oil of the the

shortest_question: What is it?
