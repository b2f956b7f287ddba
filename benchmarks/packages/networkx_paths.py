"""Builds graphs, and finds shortest paths, central nodes, triangles and a spanning tree."""

import sys

import networkx

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1

graph = networkx.connected_watts_strogatz_graph(1500 * SCALE, 8, 0.1, seed=1)
for first, second, data in graph.edges(data=True):
    data["weight"] = 1 + (first * 31 + second * 17) % 20
print(sum(sum(networkx.single_source_dijkstra_path_length(graph, source).values()) for source in range(100)))
print(sum(len(networkx.shortest_path(graph, source, 1499 - source)) for source in range(1500)))
centrality = networkx.betweenness_centrality(graph, k=60, seed=2)
print(max(centrality, key=centrality.get))
print(round(networkx.average_clustering(graph), 9), networkx.minimum_spanning_tree(graph).size(weight="weight"))
grid = networkx.grid_2d_graph(100, 100)
print([networkx.astar_path_length(grid, (0, row), (99, 99 - row)) for row in range(0, 100, max(1, 10 // SCALE))])
