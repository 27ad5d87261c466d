"""Files of protein sequences: a module for each format splits them, and one checker judges every record."""
