"""How large a table may be. docs/reference/files.md states the same figures."""

FILE_BYTES = 2_000_000_000
# JSON documents and unpacked workbooks are held in memory whole; the other formats stream.
DOCUMENT_BYTES = 300_000_000
WORKBOOK_TEXT_BYTES = 500_000_000
DOCUMENT_CELLS = 20_000_000
# Ratings and scores are held in memory, as numbers.
NUMBER_CELLS = 50_000_000
ROWS = 10_000_000
COLUMNS = 2_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 10_000_000
TEXT_FILE_CHARACTERS = 10_000_000
NAME_CHARACTERS = 200
NESTING = 10
CATEGORIES = 50
RANK = 10_000
# The encoding is told from this much of a file.
ENCODING_BYTES = 8_000_000
# The header is looked for among this many rows.
HEADER_ROWS = 30
