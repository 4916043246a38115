"""Networks as GraphML, which Cytoscape, Gephi and igraph open."""

import io

import networkx as nx
import pandas as pd


def to_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, directed: bool) -> bytes:
    """Return a network as GraphML.

    The first column of `nodes` is the id, and the first two of `edges` are ids. Others become attributes.
    """
    graph = nx.DiGraph() if directed else nx.Graph()
    for row in nodes.to_dict("records"):
        name = row.pop(nodes.columns[0])
        graph.add_node(name, name=name, **_known(row))  # Cytoscape labels nodes by `name`.
    for row in edges.to_dict("records"):
        graph.add_edge(row.pop(edges.columns[0]), row.pop(edges.columns[1]), **_known(row))
    nx.write_graphml_xml(graph, file := io.BytesIO(), named_key_ids=True)
    return file.getvalue()


def _known(row: dict) -> dict:
    return {key: value for key, value in row.items() if pd.notna(value)}
