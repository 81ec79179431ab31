//! Points, rectangles and the curve of a wire.

use std::ops::{Add, Mul, Sub};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// As a document stores it: in whole pixels.
    pub fn position(self) -> [f64; 2] {
        [self.x.round(), self.y.round()]
    }

    /// A stored position. One absurdly far out is pulled in, so that sums of positions stay finite.
    pub fn from_position([x, y]: [f64; 2]) -> Self {
        const FARTHEST: f64 = 1e7;
        point(x.clamp(-FARTHEST, FARTHEST), y.clamp(-FARTHEST, FARTHEST))
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn at(min: Point, size: Point) -> Self {
        Self { min, max: min + size }
    }

    pub fn between(one: Point, other: Point) -> Self {
        Self { min: point(one.x.min(other.x), one.y.min(other.y)), max: point(one.x.max(other.x), one.y.max(other.y)) }
    }

    pub fn around(rects: impl IntoIterator<Item = Self>) -> Option<Self> {
        rects.into_iter().reduce(|all, next| Self {
            min: point(all.min.x.min(next.min.x), all.min.y.min(next.min.y)),
            max: point(all.max.x.max(next.max.x), all.max.y.max(next.max.y)),
        })
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) * 0.5
    }

    #[must_use]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - point(margin, margin), max: self.max + point(margin, margin) }
    }

    #[must_use]
    pub fn moved(self, offset: Point) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn contains(self, at: Point) -> bool {
        (self.min.x..=self.max.x).contains(&at.x) && (self.min.y..=self.max.y).contains(&at.y)
    }

    pub fn covers(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// What the two have in common, if that is more than a line.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let min = point(self.min.x.max(other.min.x), self.min.y.max(other.min.y));
        let max = point(self.max.x.min(other.max.x), self.max.y.min(other.max.y));
        (min.x < max.x && min.y < max.y).then_some(Self { min, max })
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.x <= other.max.x && other.min.x <= self.max.x && self.min.y <= other.max.y && other.min.y <= self.max.y
    }
}

/// A wire's line, which leaves `from` to the right and enters `to` from the left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Curve {
    pub from: Point,
    pub to: Point,
    /// The height at which a wire that runs backwards does so, between a turn at either end.
    pub lane: Option<f64>,
}

impl Curve {
    pub fn new(from: Point, to: Point) -> Self {
        Self { from, to, lane: None }
    }

    /// It keeps a lane only while it runs backwards and the lane lies between its ends.
    #[must_use]
    pub fn along(self, lane: Option<f64>) -> Self {
        let serves = |lane: &f64| self.to.x < self.from.x && (self.from.y - lane) * (self.to.y - lane) < 0.0;
        Self { lane: lane.filter(serves), ..self }
    }

    fn reach(self) -> f64 {
        match self.to.x - self.from.x {
            _ if self.lane.is_some() => 20.0 + ((self.to.y - self.from.y).abs() / 24.0).min(12.0),
            span if span >= 0.0 => (span / 2.0).clamp(24.0, 240.0),
            span => (24.0 - span / 2.0).min(160.0),
        }
    }

    /// Cubic Bézier curves, end to end.
    pub fn pieces(self) -> impl ExactSizeIterator<Item = [Point; 4]> {
        let (from, to, reach) = (self.from, self.to, point(self.reach(), 0.0));
        let Some(lane) = self.lane else { return [[from, from + reach, to - reach, to]; 3].into_iter().take(1) };
        let (on, off) = (point(from.x, lane), point(to.x, lane));
        [[from, from + reach, on + reach, on], [on, on, off, off], [off, off - reach, to - reach, to]]
            .into_iter()
            .take(3)
    }

    pub fn at(self, along: f64) -> Point {
        let count = self.pieces().len();
        let index = ((along * count as f64) as usize).min(count - 1);
        let [from, first, second, to] = self.pieces().nth(index).unwrap_or_default();
        let along = along * count as f64 - index as f64;
        let back = 1.0 - along;
        from * back.powi(3)
            + first * (3.0 * back * back * along)
            + second * (3.0 * back * along * along)
            + to * along.powi(3)
    }

    pub fn bounds(self) -> Rect {
        let (ends, reach) = (Rect::between(self.from, self.to), point(self.reach(), 0.0));
        Rect { min: ends.min - reach, max: ends.max + reach }
    }

    pub fn distance(self, to: Point) -> f64 {
        const PIECES: u8 = 36;
        let corner = |index: u8| self.at(f64::from(index) / f64::from(PIECES));
        let to_piece = |index: u8| {
            let (start, along) = (corner(index), corner(index + 1) - corner(index));
            let share = ((to.x - start.x) * along.x + (to.y - start.y) * along.y)
                / (along.x * along.x + along.y * along.y).max(f64::EPSILON);
            to.distance(start + along * share.clamp(0.0, 1.0))
        };
        (0..PIECES).map(to_piece).fold(f64::INFINITY, f64::min)
    }
}
