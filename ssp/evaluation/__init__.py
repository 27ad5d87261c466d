"""Scoring predictions against labelled chains. docs/evaluation.md defines each figure."""

from ssp.evaluation.comparison import Difference, compare
from ssp.evaluation.scores import ClassScores, Scores
from ssp.evaluation.scoring import evaluate, evaluate_file, score_predictions

__all__ = ["ClassScores", "Difference", "Scores", "compare", "evaluate", "evaluate_file", "score_predictions"]
