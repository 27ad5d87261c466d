from tests.structures.conftest import label

__all__ = ["label"]
