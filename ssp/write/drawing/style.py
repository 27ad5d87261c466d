"""The drawing's type, and the colours that belong to no state."""

INK = "#1c2430"
MUTED = "#667080"
RULE = "#d9dde3"
AMBIGUITY = "#bf86aa"
NUMBERS = "#a9b8c9"

SANS = "Helvetica,Arial,Liberation Sans,DejaVu Sans,sans-serif"
MONO = "Menlo,DejaVu Sans Mono,Consolas,monospace"
