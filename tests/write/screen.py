import io


class Screen(io.StringIO):
    """Passes for a terminal."""

    def isatty(self):
        return True
