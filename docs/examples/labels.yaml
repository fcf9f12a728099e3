name: What goes wrong?
items: items.csv
criteria:
  - question_errors
  - name: reason
    kind: text
    definition: What would you change, and why?
    optional: true
