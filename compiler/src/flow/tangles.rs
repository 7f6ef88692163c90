//! Finds the cycles that have more than one way in, which SPIR-V cannot express.

use super::reverse_post_order;

/// The entries of each such cycle, at every level of nesting. Sending all edges to a cycle's entries through one new
/// block makes the graph reducible. No block is in two lists.
pub fn tangles(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let predecessors = reversed(successors);
    // Each round splits the blocks into strongly connected components, then cuts the edges within each that lead to
    // its entries, which uncovers the cycles inside.
    let (mut found, mut cut) = (Vec::new(), vec![false; successors.len()]);
    let mut inner = successors.to_vec();
    loop {
        let component = components(&inner);
        let mut entries = vec![Vec::new(); successors.len()];
        for (block, sources) in predecessors.iter().enumerate().filter(|&(block, _)| !cut[block]) {
            let inside = sources.iter().filter(|&&from| component[from] == component[block]).count();
            if inside > 0 && inside < sources.len() {
                entries[component[block]].push(block);
            }
        }
        if entries.iter().all(Vec::is_empty) {
            return found;
        }
        entries.iter().flatten().for_each(|&block| cut[block] = true);
        for (from, targets) in inner.iter_mut().enumerate() {
            targets.retain(|&to| !cut[to] || component[to] != component[from]);
        }
        found.extend(entries.into_iter().filter(|entries| entries.len() > 1));
    }
}

/// For each block, a block that stands for its strongly connected component, by Kosaraju's method.
fn components(successors: &[Vec<usize>]) -> Vec<usize> {
    let predecessors = reversed(successors);
    let mut component = vec![usize::MAX; successors.len()];
    for root in reverse_post_order(successors) {
        let mut waiting = vec![root];
        while let Some(block) = waiting.pop() {
            if component[block] == usize::MAX {
                component[block] = root;
                waiting.extend(&predecessors[block]);
            }
        }
    }
    component
}

fn reversed(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (from, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&to| predecessors[to].push(from));
    }
    predecessors
}
