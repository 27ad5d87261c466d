"""Stores in model files the scales that their encoders need for int8.

python -m scripts.calibrate MODEL.h5...

`ssp pretrain` does this for a new compact encoder, and `ssp train` copies the scales with the encoder.
"""

import sys
from dataclasses import replace

from ssp.compute.runtime import Runtime
from ssp.encoders import open_encoder
from ssp.model.file import read_model, write_model

for path in sys.argv[1:]:
    contents = read_model(path)
    scales = open_encoder(contents.encoder, Runtime("cpu")).calibrate()
    write_model(replace(contents, encoder=replace(contents.encoder, scales=scales)), path)
