//! The program's own functions, and the variables that they see.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::{
    Items, Keywords, Res, Text, Value,
    cycles::{Container, Watch, watch},
};
use crate::meter::{charge, descend};

/// The variables of the job, of one call or of one comprehension.
pub struct Frame {
    pub slots: RefCell<Items>,
    parent: Option<Rc<Self>>,
    watch: Cell<Watch>,
}

impl Frame {
    pub fn new(size: usize, parent: Option<&Rc<Self>>) -> Rc<Self> {
        let slots = RefCell::new((0..size).map(|_| Value::Absent).collect::<Vec<_>>().into());
        Rc::new(Self { slots, parent: parent.cloned(), watch: Cell::new(Watch::Unchanged) })
    }

    #[inline]
    pub fn up(&self, hops: usize) -> &Self {
        (0..hops).fold(self, |frame, _| frame.parent.as_deref().unwrap_or(frame))
    }

    pub fn get(&self, slot: usize) -> Value {
        self.slots.borrow().get(slot).cloned().unwrap_or(Value::Absent)
    }

    #[inline]
    pub fn set(&self, slot: usize, value: Value) {
        if let Some(place) = self.slots.borrow_mut().get_mut(slot) {
            *place = value;
        }
    }

    /// For a value that keeps the frame, and that the frame may come to hold.
    pub fn captured(self: &Rc<Self>) -> Rc<Self> {
        let mut next = Some(self);
        while let Some(frame) = next.filter(|frame| frame.watch.get() != Watch::Changed) {
            watch(frame, &frame.watch);
            next = frame.parent.as_ref();
        }
        self.clone()
    }
}

impl Container for Frame {
    fn empty(&self) {
        self.slots.take();
    }
}

type Body = Box<dyn Fn(&Rc<Frame>) -> Res>;

pub struct Definition {
    pub name: String,
    pub parameters: Vec<Text>,
    pub slots: usize,
    /// How deeply its code nests.
    pub depth: usize,
    pub body: Body,
    /// `None` if it reads variables of an enclosing function or comprehension, so that its text alone is not enough.
    pub source: Option<String>,
}

pub struct Function {
    pub definition: Rc<Definition>,
    /// For the last parameters.
    pub defaults: Items,
    pub frame: Rc<Frame>,
}

impl Function {
    pub fn call(&self, values: &[Value], keywords: &Keywords) -> Res {
        let Definition { name, parameters, slots, depth, body, .. } = &*self.definition;
        let _descent = descend(depth + 4)?;
        charge(8 + slots + keywords.len() * parameters.len())?;
        if values.len() > parameters.len() {
            let (most, given) = (parameters.len(), values.len());
            let (s, were) = (if most == 1 { "" } else { "s" }, if given == 1 { "was" } else { "were" });
            return raise!(TypeError, "{name}() takes {most} positional argument{s} but {given} {were} given");
        }
        let frame = Frame::new(*slots, Some(&self.frame));
        {
            let mut slots = frame.slots.borrow_mut();
            slots[..values.len()].clone_from_slice(values);
            for (keyword, value) in keywords {
                match parameters.iter().position(|parameter| parameter == keyword) {
                    Some(place) if slots[place].is_absent() => slots[place] = value.clone(),
                    Some(_) => return raise!(TypeError, "{name}() got multiple values for argument '{keyword}'"),
                    None => return raise!(TypeError, "{name}() got an unexpected keyword argument '{keyword}'"),
                }
            }
            for (place, parameter) in parameters.iter().enumerate().skip(values.len()) {
                if slots[place].is_absent() {
                    let Some(default) = (place + self.defaults.len()).checked_sub(parameters.len()) else {
                        return raise!(TypeError, "{name}() missing 1 required positional argument: '{parameter}'");
                    };
                    slots[place] = self.defaults[default].clone();
                }
            }
        }
        body(&frame)
    }
}
