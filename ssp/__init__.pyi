from .catalogue import load as load
from .errors import InputError as InputError
from .errors import InputWarning as InputWarning
from .errors import SetupError as SetupError
from .evaluation import evaluate as evaluate
from .formats.dataset import read_dataset as read_dataset
from .formats.dataset import write_dataset as write_dataset
from .formats.fasta import read_fasta as read_fasta
from .model import Model as Model
from .output.write import write_predictions as write_predictions
from .prediction import Prediction as Prediction
from .records import Chain as Chain
from .records import Protein as Protein
from .training.trainer import train as train

__version__: str
