//! The strongly connected components of a graph: the groups within which every node can reach every other.
//!
//! This is Tarjan's method, with a list in place of recursion, since a game can have a million positions in a row.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// The nodes in groups. Each group comes after all those that it leads to.
pub(crate) struct Components {
    nodes: Vec<u32>,
    /// Where each group ends in `nodes`.
    ends: Vec<u32>,
}

impl Components {
    pub fn groups(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, end)| &self.nodes[start as usize..*end as usize])
    }
}

/// A node whose edges are being followed.
struct Visit {
    node: u32,
    next_edge: u32,
    /// Its place in the list of open nodes.
    place: u32,
}

/// `edges` gives the nodes that a node leads to.
pub(crate) fn components<'a>(nodes: usize, edges: &dyn Fn(usize) -> &'a [u32]) -> Components {
    let mut components = Components { nodes: Vec::with_capacity(nodes), ends: Vec::new() };
    // For each open node, the earliest place in `open` that it is known to reach.
    let mut earliest = vec![UNSEEN; nodes];
    let mut open: Vec<u32> = Vec::new();
    let mut path: Vec<Visit> = Vec::new();
    for root in 0..nodes as u32 {
        let mut entering = (earliest[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                earliest[node as usize] = open.len() as u32;
                path.push(Visit { node, next_edge: 0, place: open.len() as u32 });
                open.push(node);
            }
            let Some(visit) = path.last_mut() else { break };
            let node = visit.node as usize;
            match edges(node).get(visit.next_edge as usize) {
                Some(&next) if earliest[next as usize] == UNSEEN => entering = Some(next),
                Some(&next) => {
                    earliest[node] = earliest[node].min(earliest[next as usize]);
                    visit.next_edge += 1;
                }
                None if earliest[node] == visit.place => {
                    for member in open.drain(visit.place as usize..).rev() {
                        earliest[member as usize] = DONE;
                        components.nodes.push(member);
                    }
                    components.ends.push(components.nodes.len() as u32);
                    path.pop();
                }
                None => drop(path.pop()),
            }
        }
    }
    components
}

#[test]
fn groups_are_those_that_reach_each_other() {
    for seed in 0..200u32 {
        let size = 1 + seed % 9;
        let edges: Vec<Vec<u32>> = (0..size)
            .map(|from| {
                (0..size).filter(|to| (seed * 31 + from * 7 + to * 13).wrapping_mul(0x9e37_79b9) >> 29 < 2).collect()
            })
            .collect();
        let reaches = |from: u32, to: u32| {
            let mut seen = vec![from];
            for step in 0.. {
                let Some(&node) = seen.get(step) else { break };
                seen.extend(edges[node as usize].iter().filter(|next| !seen.contains(next)).collect::<Vec<_>>());
            }
            seen.contains(&to)
        };
        let components = components(size as usize, &|node| &edges[node]);
        let group_of = |node| components.groups().position(|group| group.contains(&node)).unwrap();
        for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
            assert_eq!(group_of(a) == group_of(b), reaches(a, b) && reaches(b, a));
            assert!(!reaches(a, b) || group_of(b) <= group_of(a));
        }
    }
}
