"""Makes one model of several that share an encoder, so that their ensembles can be trained side by side.

python -m scripts.join_models OUT.h5 MODEL.h5...
"""

import sys
from functools import reduce

import numpy as np

from ssp.model.file import ModelContents, read_model, write_model

output, *paths = sys.argv[1:]
models = list(map(read_model, paths))
if len({model.encoder.digest for model in models}) != 1:
    sys.exit("the models' encoders differ")
ensembles = tuple(ensemble for model in models for ensemble in model.ensembles)
write_model(ModelContents(models[0].encoder, ensembles, reduce(np.union1d, (m.trained_on for m in models))), output)
