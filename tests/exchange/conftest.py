from tests.board.commands import benchouse  # noqa: F401
