//! Equality, order, identity and hashes.

use std::{cmp::Ordering, hash::BuildHasher, ptr, rc::Rc};

use foldhash::fast::FixedState;
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::{Class, Dict, Res, Value, View};
use crate::meter::{LEVEL, charge, descend};

fn hash_of(part: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(part)
}

impl Value {
    #[inline]
    pub fn equals(&self, other: &Self) -> Res<bool> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Ok(left == right),
            (Self::Text(left), Self::Text(right)) => {
                charge(left.len().min(right.len()) / 64)?;
                Ok(left == right)
            }
            _ => self.equals_slowly(other),
        }
    }

    /// Equality as containers test it, for which a value always equals itself.
    #[inline]
    pub fn same(&self, other: &Self) -> Res<bool> {
        charge(1)?;
        if matches!((self, other), (Self::Float(left), Self::Float(right)) if left.is_nan() && right.is_nan()) {
            return unsupported!("Two `nan` values cannot be compared within a container. Use `math.isnan`.");
        }
        self.equals(other)
    }

    fn equals_slowly(&self, other: &Self) -> Res<bool> {
        if self.is_number() && other.is_number() {
            return Ok(number_order(self, other)? == Some(Ordering::Equal));
        }
        if self.address().is_some_and(|address| Some(address) == other.address()) && self.class() == other.class() {
            return Ok(true);
        }
        let _descent = descend(LEVEL)?;
        Ok(match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bytes(left), Self::Bytes(right)) => {
                Self::Text((**left).clone()).equals(&(**right).clone().into())?
            }
            (Self::List(left), Self::List(right)) | (Self::Tuple(left), Self::Tuple(right)) => {
                let (left, right) = (left.read(), right.read());
                left.len() == right.len() && first_difference(&left, &right)?.is_none()
            }
            (Self::Dict(left), Self::Dict(right)) => dicts_equal(left, right)?,
            (Self::Range(left), Self::Range(right)) => left.key() == right.key(),
            (Self::Class(left), Self::Class(right)) => left.shown() == right.shown(),
            (Self::Object(left), Self::Object(right)) => left.key().is_some() && left.key() == right.key(),
            _ if self.is_set_like() && other.is_set_like() => {
                self.length() == other.length() && self.is_within(other)?
            }
            _ => false,
        })
    }

    pub fn is_set_like(&self) -> bool {
        matches!(self, Self::Set(_) | Self::View(View::Keys | View::Items, _))
    }

    pub fn is_within(&self, other: &Self) -> Res<bool> {
        let mut members = self.iterate()?;
        while let Some(member) = members.next()? {
            if !other.contains(&member)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn contains(&self, item: &Self) -> Res<bool> {
        let within = |text: &str, part: &str| {
            charge((text.len() + part.len()) / 8)?;
            Ok(text.contains(part))
        };
        match (self, item) {
            (Self::Set(set), Self::Set(member)) => {
                set.read().has(&Self::keyed(Class::FrozenSet, member.read().copy()?))
            }
            (Self::Dict(dict) | Self::Set(dict) | Self::View(View::Keys, dict), _) => dict.read().has(item),
            (Self::View(View::Items, dict), Self::Tuple(pair)) => match &pair.read()[..] {
                [key, value] => dict.read().get(key)?.map_or(Ok(false), |found| found.same(value)),
                _ => Ok(false),
            },
            (Self::Text(text), Self::Text(part)) => within(text, part),
            (Self::Text(_), _) => {
                raise!(TypeError, "'in <string>' requires string as left operand, not {}", item.kind())
            }
            (Self::Bytes(bytes), Self::Bytes(part)) => within(bytes, part),
            (Self::Bytes(bytes), _) => match item.as_int().map(u8::try_from) {
                Some(Ok(byte)) => within(bytes, &char::from(byte).to_string()),
                Some(Err(_)) => raise!(ValueError, "byte must be in range(0, 256)"),
                None => raise!(TypeError, "a bytes-like object is required, not '{}'", item.kind()),
            },
            (Self::Range(range), Self::Int(int)) => Ok(range.has(*int)),
            (Self::List(list) | Self::Tuple(list), _) => {
                for other in list.read().iter() {
                    if other.same(item)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            _ => {
                let Ok(mut items) = self.iterate() else {
                    return raise!(TypeError, "argument of type '{}' is not iterable", self.kind());
                };
                while let Some(other) = items.next()? {
                    if other.same(item)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// `None` if neither comes first and they are not equal, as with `nan` and some sets. `sign` is for the message.
    #[inline]
    pub fn order(&self, other: &Self, sign: &str) -> Res<Option<Ordering>> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Ok(Some(left.cmp(right))),
            (Self::Float(left), Self::Float(right)) => Ok(left.partial_cmp(right)),
            _ => self.order_slowly(other, sign),
        }
    }

    fn order_slowly(&self, other: &Self, sign: &str) -> Res<Option<Ordering>> {
        let of_texts = |left: &str, right: &str| {
            charge(left.len().min(right.len()) / 64)?;
            Ok(Some(left.cmp(right)))
        };
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => return of_texts(left, right),
            (Self::Bytes(left), Self::Bytes(right)) => return of_texts(left, right),
            _ if self.is_number() && other.is_number() => return number_order(self, other),
            (Self::List(left), Self::List(right)) | (Self::Tuple(left), Self::Tuple(right)) => {
                let (_descent, left, right) = (descend(LEVEL)?, left.read(), right.read());
                return match first_difference(&left, &right)? {
                    Some((left, right)) => left.order(right, sign),
                    None => Ok(Some(left.len().cmp(&right.len()))),
                };
            }
            _ if self.is_set_like() && other.is_set_like() => {
                let by_size = self.length().cmp(&other.length());
                let (small, large) = if by_size.is_le() { (self, other) } else { (other, self) };
                return Ok(small.is_within(large)?.then_some(by_size));
            }
            (Self::Dict(left), Self::Dict(right)) if left.class == Class::Counter && right.class == Class::Counter => {
                return unsupported!("Counters cannot be compared with `{sign}`. Subtract one from the other.");
            }
            (Self::Object(object), _) => {
                if let Some(order) = object.order(other)? {
                    return Ok(Some(order));
                }
            }
            _ => {}
        }
        raise!(TypeError, "'{sign}' not supported between instances of '{}' and '{}'", self.kind(), other.kind())
    }

    fn address(&self) -> Option<*const ()> {
        Some(match self {
            Self::List(list) | Self::Tuple(list) => Rc::as_ptr(list).cast(),
            Self::Dict(dict) | Self::Set(dict) => Rc::as_ptr(dict).cast(),
            Self::Lazy(lazy) => Rc::as_ptr(lazy).cast(),
            Self::Function(function) => Rc::as_ptr(function).cast(),
            Self::Exception(exception) => Rc::as_ptr(exception).cast(),
            Self::Object(object) => Rc::as_ptr(object).cast(),
            Self::Native(native) => ptr::from_ref(*native).cast(),
            Self::Module(module) => ptr::from_ref(*module).cast(),
            _ => return None,
        })
    }

    pub fn is(&self, other: &Self) -> Res<bool> {
        match (self, other) {
            (Self::None, _) | (_, Self::None) => Ok(self.is_none() && other.is_none()),
            _ if self.class() != other.class() => Ok(false),
            (Self::Bool(_) | Self::Class(_) | Self::Int(-5..=256), _) => self.equals(other),
            _ if self.address().is_some() && self.address() == other.address() => Ok(true),
            (Self::List(_) | Self::Dict(_) | Self::Set(_), _) => Ok(false),
            _ if !self.same(other)? => Ok(false),
            _ => unsupported!("Whether two equal `{}` values are one object is not defined. Use `==`.", self.kind()),
        }
    }

    #[inline]
    pub fn hash(&self) -> Res<u64> {
        match self {
            Self::Text(text) => {
                charge(text.len() / 32)?;
                Ok(hash_of(&**text))
            }
            Self::Int(int) => Ok(hash_of(int)),
            _ => self.hash_slowly(),
        }
    }

    fn hash_slowly(&self) -> Res<u64> {
        let _descent = descend(LEVEL)?;
        charge(2)?;
        Ok(match self {
            Self::Bool(truth) => hash_of(i64::from(*truth)),
            Self::Float(float) if float.fract() == 0.0 => Self::whole(*float)?.hash()?,
            Self::Float(float) => hash_of(float.to_bits()),
            Self::Big(_) => hash_of(self.to_big()?),
            Self::Bytes(bytes) => Self::Text((**bytes).clone()).hash()?,
            Self::Tuple(items) => {
                charge(items.read().len())?;
                items.read().iter().try_fold(1, |hash, item| Res::Ok(hash_of((hash, item.hash()?))))?
            }
            Self::Set(set) if set.class == Class::FrozenSet => {
                charge(set.read().len())?;
                set.read().entries().try_fold(2, |hash, (member, _)| Res::Ok(hash ^ member.hash()?))?
            }
            Self::List(_) | Self::Dict(_) | Self::Set(_) | Self::View(..) => {
                return raise!(TypeError, "unhashable type: '{}'", self.kind());
            }
            Self::Range(range) => hash_of(range.key()),
            Self::Class(class) => hash_of(class.shown()),
            Self::Object(object) if object.key().is_some() => hash_of(object.key()),
            _ => hash_of(self.address()),
        })
    }
}

fn first_difference<'a>(left: &'a [Value], right: &'a [Value]) -> Res<Option<(&'a Value, &'a Value)>> {
    for (left, right) in left.iter().zip(right) {
        if !left.same(right)? {
            return Ok(Some((left, right)));
        }
    }
    Ok(None)
}

fn dicts_equal(left: &Dict, right: &Dict) -> Res<bool> {
    let both = |class| left.class == class && right.class == class;
    let (left, right) = (left.read(), right.read());
    if both(Class::Counter) {
        for (one, other) in [(&left, &right), (&right, &left)] {
            for (key, count) in one.entries() {
                if !count.same(other.get(key)?.unwrap_or(&Value::Int(0)))? {
                    return Ok(false);
                }
            }
        }
        return Ok(true);
    }
    if left.len() != right.len() {
        return Ok(false);
    }
    for ((key, value), (beside, _)) in left.entries().zip(right.entries()) {
        let is_equal = right.get(key)?.map_or(Ok(false), |other| value.same(other))?;
        if !is_equal || (both(Class::OrderedDict) && !key.same(beside)?) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Exact, even where an integer has no float of its own.
fn number_order(left: &Value, right: &Value) -> Res<Option<Ordering>> {
    let is_exact = |number: &Value| number.as_int().map_or(!number.is_int(), |int| int.unsigned_abs() <= 1 << 53);
    Ok(match (left, right) {
        _ if is_exact(left) && is_exact(right) => left.float()?.partial_cmp(&right.float()?),
        (Value::Float(_), _) => number_order(right, left)?.map(Ordering::reverse),
        (_, Value::Float(float)) => match BigInt::from_f64(*float) {
            Some(whole) => Some(left.to_big()?.cmp(&whole)),
            None => 0.0.partial_cmp(float),
        },
        _ => Some(left.to_big()?.cmp(&right.to_big()?)),
    })
}
