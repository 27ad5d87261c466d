"""The general methods of the dissertation, for any tabular problem."""
