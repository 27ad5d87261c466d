"""Makes every ensemble of these model files decode its strings, as a newly trained one does.

python -m scripts.enable_decoding MODEL.h5...
"""

import sys
from dataclasses import replace

from ssp.model.file import read_model, write_model

for path in sys.argv[1:]:
    contents = read_model(path)
    write_model(replace(contents, ensembles=tuple(replace(each, decoded=True) for each in contents.ensembles)), path)
