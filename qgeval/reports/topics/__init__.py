"""One folder for each topic of a report.

`tables` computes its figures and names their columns, `findings` and `methods` word them, and
`section` lays them out. The modules `compute`, `findings`, `methods` and `compose` list the topics.
"""
