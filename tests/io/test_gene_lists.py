"""Published gene lists, as people have them."""

from pathlib import Path

import pytest

from splicesig.errors import InputError
from splicesig.io.annotation.gene_lists import MAX_GENES, read_collection, read_list
from splicesig.signature.imported import read_coefficients

SHARED = Path(__file__).parents[3] / "shared/data/signatures"
SIGNED = {"ESR1": -1, "HLA-F": 1, "MKI67": 1}


def written(folder, text, name="list.txt"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "gene\tdirection\nMKI67\tup\nHLA-F\tUp\nESR1\tdown\n",
        "Table S2\n\nGene symbol;Regulation\nMKI67;Up-regulated\nHLA-F;upregulated\n\nESR1;Down-regulated\n",
        "gene,sign\nMKI67,+\nHLA-F,+\nESR1,-\n",
        "MKI67\t1\nHLA-F\t1\nESR1\t-1\n",
        "MKI67\t0.3\nHLA-F\t2\nESR1\t-0.1\n",
        "+MKI67\n+HLA-F\n-ESR1\n",
        "MKI67+\nHLA-F+\nESR1\N{MINUS SIGN}\n",
        "up\tdown\nMKI67\tESR1\nHLA-F\t\n",
        "Poor prognosis,Good prognosis\nMKI67,ESR1\nHLA-F,\n",
        "Gene set,symbol,p\npoor,MKI67,0.1\npoor,HLA-F,0.2\ngood,ESR1,0.01\n",
        "symbol,HR,p\nMKI67,1.8,0.1\nHLA-F,1.1,0.2\nESR1,0.6,0.01\n",
        "symbol\tHR (95% CI)\nMKI67\t1.8 (1.1-2.6)*\nHLA-F\t1.1 (0.9-1.3)\nESR1\t0.6 (0.4-0.9)\n",
        "Details,,Test\ngene,direction,p\nMKI67,up,0.1\nHLA-F,up,0.2\nESR1,down,0.1\n",
        *(f"gene,{name}\nMKI67,1.8\nHLA-F,1.1\nESR1,0.6\n" for name in ("HR_OS", "Fold change", "exp(coef)")),
        *(
            f"gene,{name}\nMKI67,0.8\nHLA-F,0.1\nESR1,-0.6\n"
            for name in ("log2(HR)", "avg_log2FC", "correlation", "FC")
        ),
        "id,HR.95L,HR,HR.95H\nMKI67,0.9,1.8,3\nHLA-F,0.8,1.1,2\nESR1,0.3,0.6,1.1\n",
        "signature_name,gene_id,gene_type,gene_name,weight\nA,ENSG1,coding,MKI67,1\nA,ENSG2,coding,HLA-F,1\n"
        "A,ENSG3,coding,ESR1,-1\n",
        "symbol;logFC\nMKI67;1,8\nHLA-F;0,1\nESR1;-0,6\n",
        "probe,symbol,weight\n1_at,MKI67,0.2\n2_at,MKI67,0.1\n3_at,HLA-F /// HLA-G,1\n"
        "4_at,ESR1,-1\n5_at,ACTB,NA\n6_at,NA,1\n",
        '"","gene","coef"\n"1","MKI67",0.2\n"2","HLA-F",0.1\n"3","ESR1",-0.3\n',
    ],
)
def test_directions_are_read_however_they_are_written(tmp_path, text):
    found = read_list(written(tmp_path, text))
    assert (found.signs, found.has_directions) == (SIGNED, True)


@pytest.mark.parametrize(
    "text",
    [
        "MKI67\nESR1\nHLA-F\n",
        "gene\nMKI67\nESR1\nHLA-F\n",
        "MKI67, ESR1, HLA-F\n",
        "HALLMARK_GROWTH\n> Genes of growth.\nMKI67\nESR1\nHLA-F\nmki67\n",
        "gene,rank\nMKI67,1\nESR1,2\nHLA-F,3\n",
    ],
)
def test_a_list_without_directions_says_so(tmp_path, text):
    found = read_list(written(tmp_path, text))
    assert (found.signs, found.has_directions) == (dict.fromkeys(SIGNED, 1), False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,direction\nMKI67,up\nESR1,sideways\n", "line 3: 'sideways' in the column 'direction' is no direction"),
        ("gene,beta\nA,0.1\nB,20.16\nC,0.3\nD,20.4\n", "minus signs seem to have become the digit 2"),
        ("gene,HR\nA,1.2\nB,about 0.5\n", "line 3, column 'HR'"),
        ("MKI67\t1.2\nESR1\t0.8\n", "could be hazard ratios or weights"),
        ("gene,beta\nA,0\nB,0\n", "no gene with a direction"),
        ("\n".join(f"G{at}" for at in range(MAX_GENES + 1)), "over the limit of 5,000"),
    ],
    ids=range(6),
)
def test_what_cannot_be_a_list_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_list(written(tmp_path, text))


def test_an_events_strand_is_no_direction(tmp_path):
    events = ["G;SE:1:10-20:30-40:+", "G;SE:1:50-60:70-80:-"]
    found = read_list(written(tmp_path, "event\n" + "".join(f'"{name}"\n' for name in events)))
    assert (found.signs, found.has_directions) == (dict.fromkeys(events, 1), False)


def test_a_gmt_file_joins_the_halves_of_a_list_and_gives_one_by_name(tmp_path):
    path = written(tmp_path, "A_UP\t\tMKI67\tHLA-F\nA_DN\t\tESR1\nB_UP\t\tTP53\n", "sets.gmt")
    assert {name: each.signs for name, each in read_collection(path).items()} == {"A": SIGNED, "B_UP": {"TP53": 1}}
    assert read_list(path, "A").signs == SIGNED and not read_list(path, "A").has_directions
    for chosen, cause in ((None, "holds 2 lists"), ("C", "has no set 'C'")):
        with pytest.raises(InputError, match=cause):
            read_list(path, chosen)


def test_a_folder_names_the_file_that_it_cannot_use_and_goes_on(tmp_path):
    for name, text in {
        "a.txt": "TP53\nMYC",
        "a.csv": "KRAS",
        "empty.txt": "",
        "README.md": "Ours.",
        ".hidden": "x",
    }.items():
        written(tmp_path, text, name)
    found = read_collection(tmp_path)
    assert list(found) == ["a", "a (a.txt)", "empty"] and found["empty"].startswith("empty.txt")


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public data")
def test_real_tables():
    found = read_collection(SHARED)
    assert len(found) == 48 + 5 + 3 + 5
    oncotype, tcga = found["paik2004_sig_oncotypedx"], found["tcga2011_sig"]
    assert len(oncotype.signs) == 16 and (oncotype.signs["ESR1"], oncotype.signs["MKI67"]) == (-1, 1)
    assert len(found["filipits2011_sig_endopredict"].signs) == 8
    assert tcga.signs["HIF3A"] == 1 and tcga.has_directions and -1 in tcga.signs.values()
    assert "KPNA2" in found["sotiriou2006_sig_ggi"].signs and not found["sotiriou2006_sig_ggi"].has_directions
    assert "write -0.162" in found["yoshihara2010_sig"]
    with pytest.raises(InputError, match="minus signs"):
        read_coefficients(SHARED / "yoshihara2010_sig.csv", "expression")
