//! What each piece of evidence counts for. `./dev fit` searches for better values, and rewrites them here.
//!
//! They are constants, except under the feature `fit`, where that search can change them as it runs.

#[cfg(feature = "fit")]
use std::sync::atomic::{AtomicU64, Ordering};

#[cfg(not(feature = "fit"))]
pub struct Weight(f64);

#[cfg(not(feature = "fit"))]
impl Weight {
    pub const fn get(&self) -> f64 {
        self.0
    }
}

#[cfg(feature = "fit")]
pub struct Weight {
    pub name: &'static str,
    bits: AtomicU64,
}

#[cfg(feature = "fit")]
impl Weight {
    pub fn get(&self) -> f64 {
        f64::from_bits(self.bits.load(Ordering::Relaxed))
    }

    pub fn set(&self, value: f64) {
        self.bits.store(value.to_bits(), Ordering::Relaxed);
    }
}

macro_rules! weights {
    ($($group:ident { $($name:ident = $value:literal;)* })*) => {$(
        $(
            #[cfg(not(feature = "fit"))]
            pub const $name: Weight = Weight($value);
            #[cfg(feature = "fit")]
            pub static $name: Weight = Weight { name: stringify!($name), bits: AtomicU64::new(f64::to_bits($value)) };
        )*
        #[cfg(feature = "fit")]
        pub static $group: &[&Weight] = &[$(&$name),*];
    )*};
}

weights! {
    TOOLS {
        // The evidence for a tool. It is chosen while the sum is above zero.
        TOOL_BIAS = -4.3;
        FIRST_TOOL = 2.4;
        CLAUSE_WORDS = 1.8;
        NEW_WORDS = 0.3;
        OVERLAP = 0.2;
        NAME_COVERED = 0.1;
        DESCRIPTION_COVERED = 0.2;
        VERB_UNCLAIMED = 0.2;
        KINSHIP = 3.1;
        // Tools that share more than this are variants of one another, which is no better evidence.
        CLOSE_KIN = 0.4;
        WIREABLE = 1.9;
        FEEDS = 1.0;
        SENTENCE_FREE = 0.5;
        NAME_IN_CLAUSE = 1.4;
        OBJECT_ABSENT = -0.4;
        TWIN = -1.1;
        UNASKED_WRITE = -2.0;
        CLAUSE_TAKEN = -2.1;
        RIVAL = -0.9;
        SMALL_CATALOG = 3.2;
        FIELD_IN_CLAUSE = 1.0;
        VERB_IN_CLAUSE = 0.1;
        // How much better the wires must be against the task's order than with it, for them to decide.
        REORDER = 0.5;
    }
    WIRES {
        // The evidence for a wire. It is made when the sum is above zero.
        WIRE_BIAS = -5.5;
        SAME_NAME = 0.5;
        NAMES = 1.5;
        DESCRIPTIONS = 1.5;
        ALL_WORDS = 2.0;
        NAME_IN_SOURCE = 1.0;
        NAME_IN_TARGET = 1.0;
        SAME_HEAD = 0.4;
        SOURCE_TOOL = 0.9;
        SOURCE_PURPOSE = 0.7;
        TOPICS = 1.0;
        NO_TOPIC = -0.5;
        NOT_A_CHOICE = -2.0;
        REQUIRED = 0.7;
        BOTH_IDS = 0.2;
        ONE_ID = -1.0;
        TYPED_IN = -0.8;
        STRUCTURED = 0.7;
        BOTH_FLAGS = 0.2;
        BOTH_NUMBERS = 0.1;
        OTHER_KIND = -1.1;
        FIRST_RESULT = 0.5;
        ALSO_TAKEN = -1.5;
        UNKNOWN_KIND = -0.5;
        FROM_A_LIST = -0.5;
        MAY_BE_ABSENT = -0.3;
        FAR_FETCHED = -2.5;
        // The evidence from the rest of the plan.
        STEP_BEFORE = 0.4;
        UNREAD_STEP = 0.5;
        READ_RESULT = -0.9;
        FIRST_WIRE = 0.6;
        RUN_INPUT = 1.5;
    }
    LITERALS {
        // The evidence for a literal. It is filled in when the sum is above zero.
        LITERAL_BIAS = -2.6;
        NAME_NEARBY = 2.3;
        DESCRIPTION_NEARBY = 1.2;
        WORD_BEFORE = 1.6;
        FADING = 0.8;
        OWN_CLAUSE = 0.4;
        OWN_SENTENCE = 0.8;
        LATER_SENTENCE = -1.1;
        IS_REQUIRED = 0.6;
        USED_ALIKE = 0.5;
        USED_OTHERWISE = -1.7;
        A_NUMBER = 1.5;
        A_QUOTE = 0.4;
        A_NAME = 0.1;
        A_CODE = 0.3;
        NUMBER_AS_TEXT = -1.5;
        FORM_EXPECTED = 1.2;
        FORM_DECLARED = 1.7;
        AN_EXAMPLE = 1.1;
        A_CHOICE = 2.5;
        A_LIST = 0.7;
        NO_LIST = -1.1;
        IN_ORDER = 0.4;
        // What an evident literal counts for against a wire.
        LITERAL_FOUND = 1.1;
        LITERAL_EVIDENCE = 0.7;
    }
    SHORTLIST {
        // The evidence for a place in a shortlist.
        LIST_NAME = 0.4;
        LIST_DESCRIPTION = 0.2;
        LIST_KINSHIP = 2.0;
        LIST_LINK = 0.5;
        LIST_NEW = 1.5;
    }
}
