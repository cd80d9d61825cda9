//! What the answers so far say about one sorted roll. Faces are numbered in the order in which the roll is sorted.
//!
//! Counts alone leave groups of faces with so many dice in each. Once a rank is asked for, it takes bounds on how
//! many dice lie before each face, since "the second die shows 5" does not say how many others do.

use std::ops::Range;

/// Ranges of faces, ascending and apart.
pub(crate) type FaceSet = Vec<Range<usize>>;

#[derive(Clone, Copy)]
pub(crate) enum Query<'a> {
    /// The face of the die at this rank, counted from 0.
    Rank(u64),
    /// How many dice show one of these faces.
    Count(&'a [Range<usize>]),
    /// 1 if any die shows this face.
    Shows(usize),
}

#[derive(Clone)]
pub(super) struct Group {
    pub faces: FaceSet,
    pub dice: u64,
    /// Faces that at least one of the dice shows.
    pub shown: Vec<usize>,
}

/// From `low` to `high` dice lie before face `at`.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub at: usize,
    pub low: u64,
    pub high: u64,
}

#[derive(Clone)]
pub(super) enum Knowledge {
    /// No group is without dice, and no die shows a face that is in no group.
    Groups(Vec<Group>),
    /// Ascending, from before the first face to after the last.
    Bounds(Vec<Cut>),
}

fn size(faces: &[Range<usize>]) -> usize {
    faces.iter().map(Range::len).sum()
}

fn common<'a>(a: &'a [Range<usize>], b: &'a [Range<usize>]) -> impl Iterator<Item = Range<usize>> + 'a {
    let overlaps = move |a: &'a Range<usize>| {
        let near = b[b.partition_point(|b| b.end <= a.start)..].iter().take_while(|b| b.start < a.end);
        near.map(|b| a.start.max(b.start)..a.end.min(b.end))
    };
    a.iter().flat_map(overlaps)
}

fn has(faces: &[Range<usize>], face: usize) -> bool {
    faces.iter().any(|range| range.contains(&face))
}

impl Group {
    fn part(&self, set: &[Range<usize>], inside: bool) -> Group {
        let (starts, ends) = (set.iter().map(|range| range.start), set.iter().map(|range| range.end));
        let others: FaceSet = [0]
            .into_iter()
            .chain(ends)
            .zip(starts.chain([usize::MAX]))
            .map(|(from, to)| from..to)
            .filter(|gap| !gap.is_empty())
            .collect();
        let faces: FaceSet = common(&self.faces, if inside { set } else { &others }).collect();
        Group { shown: self.shown.iter().copied().filter(|face| has(&faces, *face)).collect(), faces, dice: self.dice }
    }

    fn overlap(&self, set: &[Range<usize>]) -> usize {
        common(&self.faces, set).map(|range| range.len()).sum()
    }
}

/// The fewest and the most dice that can lie before a face.
fn before(cuts: &[Cut], face: usize) -> (u64, u64) {
    let next = cuts.partition_point(|cut| cut.at < face);
    (cuts[if cuts[next].at == face { next } else { next - 1 }].low, cuts[next].high)
}

/// The faces that the die at a rank can show.
fn faces_at(cuts: &[Cut], rank: u64) -> Range<usize> {
    cuts[cuts.partition_point(|cut| cut.high <= rank) - 1].at..cuts[cuts.partition_point(|cut| cut.low <= rank)].at
}

fn narrowed(cuts: &[Cut], more: &[Cut]) -> Knowledge {
    let mut cuts = cuts.to_vec();
    for new in more {
        let ((low, high), index) = (before(&cuts, new.at), cuts.partition_point(|cut| cut.at < new.at));
        if cuts[index].at != new.at {
            cuts.insert(index, Cut { at: new.at, low, high });
        }
        cuts[index..].iter_mut().for_each(|cut| cut.low = cut.low.max(new.low));
        cuts[..=index].iter_mut().for_each(|cut| cut.high = cut.high.min(new.high));
    }
    Knowledge::Bounds(cuts)
}

impl Knowledge {
    pub fn nothing(faces: usize, dice: u64) -> Knowledge {
        Knowledge::Groups(vec![Group { faces: std::iter::once(0..faces).collect(), dice, shown: Vec::new() }])
    }

    pub fn answer(&self, query: Query) -> Option<u64> {
        match (self, query) {
            (Knowledge::Groups(groups), Query::Count(set)) => {
                groups.iter().try_fold(0, |count, group| match group.overlap(set) {
                    0 => Some(count),
                    overlap => (overlap == size(&group.faces)).then_some(count + group.dice),
                })
            }
            (Knowledge::Groups(groups), Query::Shows(face)) => {
                match groups.iter().find(|group| has(&group.faces, face)) {
                    Some(group) => (size(&group.faces) == 1 || group.shown.contains(&face)).then_some(1),
                    None => Some(0),
                }
            }
            (Knowledge::Groups(_), Query::Rank(_)) => None,
            (Knowledge::Bounds(cuts), Query::Count(set)) => {
                let exactly = |face| Some(before(cuts, face)).filter(|(low, high)| low == high).map(|bounds| bounds.0);
                set.iter().try_fold(0, |count, range| Some(count + exactly(range.end)? - exactly(range.start)?))
            }
            (Knowledge::Bounds(cuts), Query::Shows(face)) => {
                let (ahead, behind) = (before(cuts, face), before(cuts, face + 1));
                if behind.0 > ahead.1 { Some(1) } else { (behind.1 == ahead.0).then_some(0) }
            }
            (Knowledge::Bounds(cuts), Query::Rank(rank)) => {
                Some(faces_at(cuts, rank)).filter(|faces| faces.len() == 1).map(|faces| faces.start as u64)
            }
        }
    }

    /// Whether just one sorted roll fits.
    pub fn is_whole(&self) -> bool {
        match self {
            Knowledge::Groups(groups) => groups.iter().all(|group| size(&group.faces) == 1),
            Knowledge::Bounds(cuts) => cuts.windows(2).all(|pair| {
                pair[1].low == pair[1].high && (pair[1].at == pair[0].at + 1 || pair[1].low == pair[0].low)
            }),
        }
    }

    /// Hands `each` the cases, which together cover this, that bring an open query a step nearer to its answer.
    pub fn split<E>(
        &self,
        query: Query,
        faces: usize,
        dice: u64,
        mut each: impl FnMut(Knowledge) -> Result<(), E>,
    ) -> Result<(), E> {
        let groups = match self {
            Knowledge::Groups(groups) => groups,
            Knowledge::Bounds(cuts) => {
                let edges = match query {
                    Query::Rank(rank) => {
                        let pinned =
                            |at| [Cut { at, low: 0, high: rank }, Cut { at: at + 1, low: rank + 1, high: dice }];
                        return faces_at(cuts, rank).try_for_each(|face| each(narrowed(cuts, &pinned(face))));
                    }
                    Query::Count(set) => set.iter().flat_map(|range| [range.start, range.end]).collect(),
                    Query::Shows(face) => vec![face, face + 1],
                };
                let open = edges.into_iter().map(|at| (at, before(cuts, at))).find(|(_, (low, high))| low < high);
                return open.map_or(Ok(()), |(at, (low, high))| {
                    (low..=high).try_for_each(|count| each(narrowed(cuts, &[Cut { at, low: count, high: count }])))
                });
            }
        };
        let mut replace = |index: usize, parts: &[Group]| {
            let kept = groups[..index].iter().chain(parts).chain(&groups[index + 1..]).filter(|group| group.dice > 0);
            let possible = parts.iter().all(|part| part.shown.len() as u64 <= part.dice);
            if possible { each(Knowledge::Groups(kept.cloned().collect())) } else { Ok(()) }
        };
        let one = |face: usize| std::iter::once(face..face + 1).collect::<FaceSet>();
        let open = groups.iter().enumerate().find_map(|(index, group)| match query {
            Query::Count(set) => (1..size(&group.faces)).contains(&group.overlap(set)).then(|| (index, set.to_vec())),
            Query::Shows(face) => has(&group.faces, face).then(|| (index, one(face))),
            // Ranks need every group to be a plain stretch of faces.
            Query::Rank(_) if group.faces.len() > 1 => Some((index, group.faces[..1].to_vec())),
            Query::Rank(_) => group.shown.first().filter(|_| size(&group.faces) > 1).map(|face| (index, one(*face))),
        });
        let Some((index, set)) = open else {
            let mut stretches: Vec<_> = groups.iter().map(|group| (group.faces[0].clone(), group.dice)).collect();
            crate::paced::sort_short(&mut stretches, |stretch| stretch.0.start as i64);
            let (mut cuts, mut placed) = (vec![(0, 0)], 0);
            for (stretch, dice) in stretches {
                cuts.extend([(stretch.start, placed), (stretch.end, placed + dice)]);
                placed += dice;
            }
            cuts.push((faces, dice));
            cuts.dedup();
            return each(Knowledge::Bounds(
                cuts.into_iter().map(|(at, count)| Cut { at, low: count, high: count }).collect(),
            ));
        };
        let group = &groups[index];
        let mut parts = [group.part(&set, true), group.part(&set, false)];
        if let Query::Shows(face) = query {
            replace(index, &parts[1..])?;
            return replace(index, &[Group { shown: [&group.shown[..], &[face]].concat(), ..group.clone() }]);
        }
        (0..=group.dice).try_for_each(|inside| {
            (parts[0].dice, parts[1].dice) = (inside, group.dice - inside);
            replace(index, &parts)
        })
    }
}
