"""Transitional: names that have moved."""

from ssp.read.residues import check_id as check_id
from ssp.read.sequences.files import read_fasta as read_fasta
