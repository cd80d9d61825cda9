//! Definitions that call each other, as a graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// The groups within which every node can reach every other. Each comes after all those that it leads to.
///
/// `edges` has, for each node, the nodes that it leads to.
pub(crate) fn components(edges: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = edges.iter().map(|_| graph.add_node(())).collect();
    for (from, targets) in nodes.iter().zip(edges) {
        graph.extend_with_edges(targets.iter().map(|to| (*from, nodes[*to as usize])));
    }
    let numbers = |group: Vec<NodeIndex>| group.iter().map(|node| node.index() as u32).collect();
    kosaraju_scc(&graph).into_iter().map(numbers).collect()
}
