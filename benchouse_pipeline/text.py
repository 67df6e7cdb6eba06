"""Making outside text safe to show."""


def printable(text: str) -> str:
    """On one line, and without the control characters that a user's file or a server's reply may hold."""
    return "".join(character if character.isprintable() else " " for character in text)
