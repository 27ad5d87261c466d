from .catalogue import load as load
from .errors import InputError as InputError
from .errors import InputWarning as InputWarning
from .errors import SetupError as SetupError
from .evaluation import Scores as Scores
from .evaluation import compare as compare
from .evaluation import evaluate as evaluate
from .evaluation import evaluate_file as evaluate_file
from .evaluation import score_predictions as score_predictions
from .formats.alignment import read_alignment as read_alignment
from .formats.dataset import read_dataset as read_dataset
from .formats.dataset import write_dataset as write_dataset
from .formats.fasta import read_fasta as read_fasta
from .formats.hdf5 import read_predictions as read_predictions
from .model import Model as Model
from .msa.pooling import predict_alignment as predict_alignment
from .output.write import write_predictions as write_predictions
from .prediction import Prediction as Prediction
from .records import Chain as Chain
from .records import Protein as Protein
from .formats.model_file import write_encoder as write_encoder
from .training.plot import plot_history as plot_history
from .training.pretraining import pretrain as pretrain
from .training.trainer import train as train

__version__: str
