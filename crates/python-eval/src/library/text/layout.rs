//! Padding a text to a width.

use crate::{
    meter::{afford, charge},
    value::{Args, Native, Res, native, push},
};

pub const METHODS: &[Native] = &[
    native("ljust _ _ _?", |a| padded(a, |_, _| 0)),
    native("rjust _ _ _?", |a| padded(a, |gap, _| gap)),
    native("center _ _ _?", |a| padded(a, |gap, width| gap / 2 + (gap & width & 1))),
    native("zfill _ _", |a| {
        let text = a.text(0)?;
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        Ok([sign, &"0".repeat(gap(a)?), digits].concat().into())
    }),
    native("expandtabs _ tabsize?", |a| {
        let (size, mut column, mut out) = (a.int_or(1, 8)?, 0, String::new());
        for letter in a.text(0)?.chars() {
            charge(1)?;
            let width = if letter != '\t' {
                1
            } else if size > 0 {
                size - column % size
            } else {
                0
            };
            (0..width)
                .try_for_each(|_| push(&mut out, if letter == '\t' { ' ' } else { letter }.encode_utf8(&mut [0; 4])))?;
            column = if matches!(letter, '\n' | '\r') { 0 } else { column + width };
        }
        Ok(out.into())
    }),
];

fn gap(a: &Args<'_>) -> Res<usize> {
    let gap = usize::try_from(a[1].int()?.max(0)).unwrap_or(usize::MAX).saturating_sub(a.text(0)?.length());
    afford(gap.saturating_mul(8))?;
    Ok(gap)
}

/// `before` gets the gap and the whole width.
fn padded(a: &Args<'_>, before: fn(usize, usize) -> usize) -> Res {
    let (text, gap, fill) = (a.text(0)?, gap(a)?, a.text_or(2, " ")?);
    if fill.chars().count() != 1 {
        return raise!(TypeError, "The fill character must be exactly one character long");
    }
    let before = before(gap, gap + text.length());
    Ok([&fill.repeat(before), &**text, &fill.repeat(gap - before)].concat().into())
}
