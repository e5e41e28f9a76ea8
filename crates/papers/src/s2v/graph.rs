//! The session graph of the session2vec paper's section 4.1.

/// An undirected graph over one session's distinct elements. An element's context is its neighbours.
#[derive(Debug, Default)]
pub(crate) struct SessionGraph {
    /// An element in the high half and a neighbour in the low. One that may have none is linked to itself.
    links: Vec<u64>,
    last_query: Option<u32>,
    elements: Vec<u32>,
    context: Vec<u32>,
}

impl SessionGraph {
    pub fn clear(&mut self) {
        self.links.clear();
        self.last_query = None;
    }

    /// Adds the session's next search, with each click as a page and its site. `None` is an element with no vector.
    pub fn add_search(&mut self, query: Option<u32>, clicks: impl Iterator<Item = (Option<u32>, Option<u32>)>) {
        self.link(query, self.last_query);
        self.last_query = query;
        for (page, site) in clicks {
            self.link(query, page);
            self.link(page, site);
            self.link(query, site);
        }
    }

    /// Calls `each` with every element, in rising order, and with the places of its context in that order.
    pub fn for_each_context(&mut self, mut each: impl FnMut(u32, &[u32])) {
        self.links.sort_unstable();
        self.links.dedup();
        self.elements.clear();
        self.elements.extend(self.links.iter().map(|&link| (link >> 32) as u32));
        self.elements.dedup();
        for links in self.links.chunk_by(|a, b| a >> 32 == b >> 32) {
            let element = (links[0] >> 32) as u32;
            self.context.clear();
            let others = links.iter().map(|&link| link as u32).filter(|&other| other != element);
            self.context.extend(others.map(|other| self.elements.partition_point(|&before| before < other) as u32));
            each(element, &self.context);
        }
    }

    fn link(&mut self, a: Option<u32>, b: Option<u32>) {
        for (from, to) in [(a, b), (b, a)] {
            if let Some(from) = from {
                self.links.push(u64::from(from) << 32 | u64::from(to.unwrap_or(from)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contexts(searches: &[(u32, &[(u32, u32)])]) -> Vec<(u32, Vec<u32>)> {
        let mut graph = SessionGraph::default();
        for &(query, clicks) in searches {
            graph.add_search(Some(query), clicks.iter().map(|&(page, site)| (Some(page), Some(site))));
        }
        let mut contexts = Vec::new();
        graph.for_each_context(|element, context| contexts.push((element, context.to_vec())));
        contexts
    }

    #[test]
    fn the_papers_example_has_the_papers_contexts() {
        let [q1, q2, q3, u1, u2, u3, h1, h2] = [0, 1, 2, 3, 4, 5, 6, 7];
        let expected = [
            (q1, vec![q2, u1, u2, h1, h2]),
            (q2, vec![q1, q3]),
            (q3, vec![q2, u3, h2]),
            (u1, vec![q1, h1]),
            (u2, vec![q1, h2]),
            (u3, vec![q3, h2]),
            (h1, vec![q1, u1]),
            (h2, vec![q1, q3, u2, u3]),
        ];
        assert_eq!(contexts(&[(q1, &[(u1, h1), (u2, h2)]), (q2, &[]), (q3, &[(u3, h2)])]), expected);
    }

    #[test]
    fn a_repeated_query_is_one_element_and_not_its_own_neighbour() {
        assert_eq!(contexts(&[(0, &[]), (0, &[])]), [(0, vec![])]);
        assert_eq!(contexts(&[(0, &[]), (1, &[]), (0, &[])]), [(0, vec![1]), (1, vec![0])]);
    }
}
