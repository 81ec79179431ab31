//! Every kind of finding. A test holds `docs/diagnostics.md` to this list.

macro_rules! codes {
    ($($code:ident $word:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($code,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            /// Programs read these, so one never changes.
            pub const fn word(self) -> &'static str {
                match self { $(Self::$code => $word,)* }
            }
        }
    };
}

codes! {
    BadAgent "bad_agent",
    BadLlm "bad_llm",
    BadPython "bad_python",
    BotchedReference "botched_reference",
    BrokenFallback "broken_fallback",
    Cycle "cycle",
    DuplicateId "duplicate_id",
    DuplicateTool "duplicate_tool",
    EmptyOutput "empty_output",
    EmptyWorkflow "empty_workflow",
    EndCutsOff "end_cuts_off",
    ErrorNeverRead "error_never_read",
    IgnoredKey "ignored_key",
    InvalidGuidance "invalid_guidance",
    InvalidId "invalid_id",
    InvalidKnowledge "invalid_knowledge",
    InvalidLimit "invalid_limit",
    InvalidSchema "invalid_schema",
    InvalidTest "invalid_test",
    InvalidTool "invalid_tool",
    InvalidTrigger "invalid_trigger",
    InvalidValue "invalid_value",
    ItemOutsideLoop "item_outside_loop",
    LinkWithoutHttp "link_without_http",
    MalformedStep "malformed_step",
    MayBeNone "may_be_none",
    MayNotFit "may_not_fit",
    MisplacedStep "misplaced_step",
    MissingArgument "missing_argument",
    MissingOutput "missing_output",
    NestedTooDeeply "nested_too_deeply",
    NeverEqual "never_equal",
    NotPaged "not_paged",
    NullItems "null_items",
    OnePage "one_page",
    OptionalIntoRequired "optional_into_required",
    OutputMayBeSkipped "output_may_be_skipped",
    PageIsOffset "page_is_offset",
    ReadsOutput "reads_output",
    RecursiveWorkflow "recursive_workflow",
    RepeatNeverChanges "repeat_never_changes",
    ReservedId "reserved_id",
    RetryOnWrite "retry_on_write",
    SecretOutsideBinding "secret_outside_binding",
    SizeIsNoLimit "size_is_no_limit",
    StrayKey "stray_key",
    TooManyProblems "too_many_problems",
    TooManySteps "too_many_steps",
    TriggerMisfit "trigger_misfit",
    TypeMismatch "type_mismatch",
    UnknownArgument "unknown_argument",
    UnknownChannel "unknown_channel",
    UnknownField "unknown_field",
    UnknownInput "unknown_input",
    UnknownStep "unknown_step",
    UnknownTool "unknown_tool",
    UnusedResult "unused_result",
    WriteRacesEnd "write_races_end",
}
