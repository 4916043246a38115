"""The user's gene sets, cut down to the genes that an analysis can see."""

from collections.abc import Set
from dataclasses import dataclass

from splicesig.biology.genes import in_our_names
from splicesig.biology.settings import OfGeneSets
from splicesig.errors import InputError
from splicesig.io.annotation.knowledge import read_gene_sets

GeneSets = dict[str, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Collection:
    """One GMT file. Each is corrected for multiple tests by itself, so adding a file changes no other's results."""

    name: str
    sets: GeneSets

    def among(self, genes: Set[str], settings: OfGeneSets) -> GeneSets:
        """Return the sets that have an allowed number of these genes, and not all of them."""
        cut = {name: members & genes for name, members in self.sets.items()}
        most = min(settings.max_size, len(genes) - 1)
        return {name: members for name, members in cut.items() if settings.min_size <= len(members) <= most}


def read_collections(settings: OfGeneSets, measured: Set[str]) -> list[Collection]:
    collections: dict[str, Collection] = {}
    for path in settings.gene_sets:
        if path.name in collections:
            raise InputError(f"{path}: two files of gene sets have this name. Rename one.")
        sets = read_gene_sets(path)
        ours = in_our_names(path, frozenset().union(*sets.values()), measured)
        sets = {name: frozenset(ours[gene] for gene in genes) for name, genes in sets.items()}
        collections[path.name] = Collection(path.name, sets)
    return [collections[name] for name in sorted(collections)]


def none_in_range(settings: OfGeneSets, genes: int) -> str:
    return (
        f"No gene set has {settings.min_size} to {settings.max_size} of the {genes:,} genes tested "
        "(min_size, max_size)."
    )
