"""A prediction as the output of a notebook cell."""

from ssp.core.prediction import Prediction
from ssp.write.drawing.figure import figure
from ssp.write.drawing.typeset import image


def notebook_html(prediction: Prediction) -> str:
    """The figure, in a box that scrolls so that a long protein does not bury the notebook."""
    return f'<div style="max-height:40em;overflow:auto">{image(figure(prediction), prediction.id)}</div>'
