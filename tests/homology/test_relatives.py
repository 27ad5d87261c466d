import random
import subprocess
from dataclasses import replace
from itertools import permutations

import pytest

import ssp
from ssp.core.alphabet import AMINO_ACIDS
from ssp.core.targets import SS3
from ssp.homology import mmseqs
from tests.made_up import chain_of
from tests.structures.samples import LABELLED, ROOT, needs_mmseqs

pytestmark = needs_mmseqs

CHAINS = [replace(chain, cluster=None) for chain in ssp.read_dataset(LABELLED)]
# Serine proteases, lactate and malate dehydrogenases, and cytochromes c.
FAMILIES = [{"1A0J", "4ZHL"}, {"1GUY", "1IB6", "1LDN"}, {"1CIH", "1LFM"}]
UNRELATED = list(ssp.read_fasta(ROOT / "data" / "unlabelled.fasta.gz"))[:20]


def chain(name, sequence, cluster=None):
    return chain_of(name, sequence, "C" * len(sequence), SS3, "1" * len(sequence), cluster)


def mutant(sequence, rate, seed=0):
    dice = random.Random(f"{seed}{sequence}")
    return "".join(dice.choice(AMINO_ACIDS) if dice.random() < rate else letter for letter in sequence)


def entries(chains):
    return {chain.id[:4] for chain in chains}


def test_clusters_are_the_known_families():
    clusters = {}
    for member in ssp.cluster_chains(CHAINS):
        clusters.setdefault(member.cluster, []).append(member)
    assert sorted(map(sorted, FAMILIES)) == sorted(sorted(entries(c)) for c in clusters.values() if len(c) > 1)


def test_hits_include_those_of_a_standard_search(tmp_path, monkeypatch):
    sequences = [chain.sequence for chain in CHAINS]
    (tmp_path / "all.fasta").write_text("".join(f">{i}\n{s}\n" for i, s in enumerate(sequences)))
    command = "mmseqs easy-search all.fasta all.fasta hits tmp -s 7.5 -e 1e-3 --alignment-mode 3 --threads 1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    expected = {
        (int(query), int(target))
        for query, target, identity, columns, *_ in map(str.split, (tmp_path / "hits").read_text().splitlines())
        if float(identity) >= 0.25 and int(columns) >= 40 and query != target
    }

    def pairs():
        return {hit[:2] for hit in mmseqs.search(sequences, sequences, threads=1) if hit.query != hit.target}

    relatives = {
        (i, j)
        for (i, first), (j, second) in permutations(enumerate(CHAINS), 2)
        if any(entries([first, second]) <= family for family in FAMILIES)
    }
    assert set() < expected <= pairs() == relatives
    monkeypatch.setattr(mmseqs, "_PREFILTER_SETUP", float("-inf"))
    assert pairs() == expected


def test_a_short_alignment_is_a_hit_only_if_it_spans_half_of_a_sequence():
    first, second = UNRELATED[0].sequence, UNRELATED[1].sequence
    motif = first[30:58]
    assert ssp.count_homologues([chain("peptide", motif)], [chain("whole", first)]) == 1
    assert ssp.count_homologues([chain("grafted", "P" * 9 + motif + "P" * 9 + second)], [chain("whole", first)]) == 0


@pytest.mark.parametrize("sequence", ["M", "GS", "X" * 30, "Q" * 80])
def test_identical_sequences_are_always_related(sequence):
    first, second, other = chain("a", sequence), chain("b", sequence), chain(*UNRELATED[0])
    assert [c.cluster for c in ssp.cluster_chains([first, other, second])] == ["c1", "c2", "c1"]
    assert ssp.count_homologues([first, first, other], [second]) == 2
    assert ssp.remove_homologues([first, other], [second]) == [other]


def test_remove_and_count_find_mutants_and_fusions():
    chains = [chain(*protein) for protein in UNRELATED]
    reference = [
        ssp.Protein("mutant", mutant(chains[0].sequence, 0.5)),
        ssp.Protein("fusion", chains[1].sequence + chains[2].sequence),
    ]
    assert ssp.remove_homologues(iter(chains), iter(reference)) == chains[3:]
    assert ssp.count_homologues(chains, reference) == 3
    assert ssp.count_homologues(chains, []) == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_split_keeps_families_whole(seed):
    train, test = ssp.split_chains(CHAINS, test_fraction=0.4, seed=seed)
    assert sorted(c.id for c in train + test) == sorted(c.id for c in CHAINS)
    assert 10 <= len(test) <= 12
    for family in FAMILIES:
        assert family <= entries(train) or family <= entries(test)


def test_the_seed_decides_the_split():
    first, again, other = (ssp.split_chains(ssp.read_dataset(LABELLED), seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_split_does_not_trust_the_clusters_it_is_given():
    chains = [
        chain(f"{name}.{copy}", mutant(sequence, 0.3, copy), cluster=f"{name}.{copy}")
        for name, sequence in UNRELATED
        for copy in range(2)
    ]
    train, test = ssp.split_chains(chains)
    tested = {c.id[:-2] for c in test}
    assert len(test) == 8
    assert train == [c for c in chains if c.id[:-2] not in tested]


def test_one_family_cannot_be_split():
    with pytest.raises(ssp.InputError, match="one family"):
        ssp.split_chains([c for c in CHAINS if c.id[:4] in FAMILIES[1]])


@pytest.mark.parametrize(
    "sequence", ["GIGKFLKE", "AEAAAKEAAAKA", "DTASDAAAAAALTAANAKAAAELTAANAAAAAAATAR", "EEEEKKKKEEEERRRR" * 4]
)
def test_near_copies_are_related_whatever_mmseqs_finds(sequence, monkeypatch):
    monkeypatch.setattr(mmseqs, "_align", lambda *_: iter(()))
    first, copy, other = chain("a", sequence), chain("b", sequence[:5] + "W" + sequence[6:]), chain(*UNRELATED[0])
    assert [c.cluster for c in ssp.cluster_chains([first, other, copy])] == ["c1", "c2", "c1"]
    assert ssp.remove_homologues([first, other], [copy]) == [other]
    assert ssp.count_homologues([first, other], [copy]) == 1


def test_a_shared_tag_does_not_hide_a_later_hit():
    query, stranger = UNRELATED[0].sequence, UNRELATED[1].sequence
    tagged = "P" * 9 + query[30:58] + "P" * 9 + stranger
    assert mmseqs.with_hit([query], [tagged], threads=1) == set()
    assert mmseqs.with_hit([query], [tagged, mutant(query, 0.4)], threads=1) == {query}


def test_a_large_family_is_not_aligned_pair_by_pair(monkeypatch):
    ancestor = UNRELATED[0].sequence[:60]
    members = [mutant(ancestor, 0.2, seed) for seed in range(600)]
    strangers = [protein.sequence[:60] for protein in UNRELATED[1:]]
    queries, align = [], mmseqs._align
    monkeypatch.setattr(mmseqs, "_align", lambda asked, *rest: queries.extend(asked) or align(asked, *rest))
    clustered = ssp.cluster_chains([chain("any", sequence) for sequence in members + strangers], threads=1)
    assert [c.cluster for c in clustered] == ["c1"] * 600 + [f"c{n}" for n in range(2, 21)]
    assert set(strangers) <= set(queries) and len(queries) < 100


def test_many_peptides_go_through_the_prefilter():
    assert mmseqs._all_pairs_are_cheaper(*[["A" * 12] * 1000] * 2)
    assert not mmseqs._all_pairs_are_cheaper(*[["A" * 12] * 5000] * 2)
