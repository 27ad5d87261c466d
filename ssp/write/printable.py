"""Users' text, made harmless to show."""


def printable(text: str) -> str:
    """Control characters would command a terminal, and XML cannot hold them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)
