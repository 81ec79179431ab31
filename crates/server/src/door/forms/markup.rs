//! Controls as HTML.

use maud::{Markup, html};
use planwire_value::text::as_text;
use planwire_value::{Segment, schema::Schema};
use serde_json::Value;

use super::control::{Control, MOST_ROWS, Widget};
use super::line::Line;

/// Its value tells one filling-in of the form from another.
pub const ONCE: &str = "%once";
/// The button that asks for another row. Its value is the list's name.
pub const GROW: &str = "%grow";

/// `growing` names the list that has just got another row.
pub fn form(root: &Control<'_>, once: &str, growing: Option<&str>) -> Markup {
    let all = root.all();
    let faulty: Vec<_> = all.iter().filter(|control| control.fault.is_some()).collect();
    let new_row = all.iter().find(|list| Some(list.name.as_str()) == growing).and_then(|list| list.children.last());
    let focus =
        new_row.and_then(|row| row.all().into_iter().find(|it| it.children.is_empty())).map(|it| it.name.as_str());
    let has_files = all.iter().any(|control| matches!(control.widget, Widget::File | Widget::Files));
    html! {
        @if !faulty.is_empty() {
            div.notice.bad role="alert" tabindex="-1" autofocus {
                p { strong { "Nothing was sent yet." } " Please correct this:" }
                ul {
                    @for control in &faulty {
                        @if control.name.is_empty() {
                            li { (control.fault.as_deref().unwrap_or_default()) }
                        } @else {
                            li { a href={ "#" (id(control)) } { (control.label) } }
                        }
                    }
                    @for control in all.iter().filter(|control| control.fault.is_none() && !control.files.is_empty()) {
                        li { a href={ "#" (id(control)) } { (control.label) } ": choose it again" }
                    }
                }
            }
        }
        // A POST to the form's own address would drop it from the browser's cache, and Back would then bring a new `ONCE`.
        form method="post" action="?send" enctype=[has_files.then_some("multipart/form-data")] {
            input type="hidden" name=(ONCE) value=(once);
            // Enter presses the first button, which must not be one that adds a row.
            @if all.iter().any(|control| matches!(control.widget, Widget::Rows)) { input type="submit" hidden; }
            @if root.name.is_empty() {
                @for child in &root.children { (control(child, true, focus)) }
            } @else {
                (control(root, true, focus))
            }
            button.primary type="submit" { "Send" }
            @if all[1..].iter().any(|control| is_marked(control)) { p.hint aria-hidden="true" { span.required { "*" } " Required" } }
        }
    }
}

fn id(control: &Control<'_>) -> String {
    // A space would make two ids of it in `aria-describedby`.
    format!("field-{}", control.name.replace(' ', "%20"))
}

/// A checkbox that may stay clear, or a list that may be empty, asks for nothing.
fn is_marked(control: &Control<'_>) -> bool {
    control.is_required
        && match control.widget {
            Widget::Checkbox => control.schema.choices() == [&Value::Bool(true)],
            Widget::Choices(_) | Widget::Lines | Widget::Files | Widget::Rows => {
                control.schema.keyword("minItems").and_then(Value::as_u64).is_some_and(|fewest| fewest > 0)
            }
            Widget::Group => false,
            _ => true,
        }
}

/// `is_needed` says whether its parent must be filled in. Only then may the browser insist on it.
fn control(this: &Control<'_>, is_needed: bool, focus: Option<&str>) -> Markup {
    let (id, name, schema) = (id(this), &this.name, this.schema);
    let (required, autofocus) = (is_needed && is_marked(this), focus == Some(name));
    let invalid = this.fault.as_ref().map(|_| "true");
    let notes = notes(this);
    let notes_id = (!notes.0.is_empty()).then(|| format!("notes-of-{id}"));
    let notes = html! { @if let Some(id) = &notes_id { div id=(id) { (notes) } } };
    // The mark is drawn by the style sheet, so that it is no part of the control's name.
    let marked = is_marked(this).then_some("marked");
    let text = this.texts.join("\n");
    let example =
        schema.keyword("examples").and_then(|examples| examples.get(0)).filter(|it| !it.is_array()).map(as_text);
    let input = match &this.widget {
        Widget::Group | Widget::Rows | Widget::Choices(_) => {
            return html! {
                fieldset id=(id) aria-describedby=[&notes_id] class=[matches!(this.widget, Widget::Group).then_some("group")] {
                    legend class=[marked] {
                        (this.label)
                        // Its own fields may have marks, which hold only once it is begun.
                        @if !this.is_required && !this.children.is_empty() && matches!(this.key, Segment::Key(_)) {
                            " " span.hint { "(optional)" }
                        }
                    }
                    (notes)
                    (members(this, is_needed && this.is_required, focus))
                }
            };
        }
        Widget::Checkbox => {
            return html! {
                div.field {
                    label.tick {
                        input id=(id) type="checkbox" name=(name) value="true" checked[!this.is_blank()] required[required]
                            autofocus[autofocus] aria-invalid=[invalid] aria-describedby=[&notes_id];
                        span class=[marked] { (this.label) }
                    }
                    (notes)
                }
            };
        }
        Widget::Line(line) => {
            let step = match line {
                Line::Number => Some("any"),
                _ => None,
            };
            let [min, max] = bounds(*line, schema);
            let autocomplete = matches!(line, Line::Email | Line::Phone).then(|| line.input_type());
            // A phone's keypad of digits has no minus.
            let keypad = (*line == Line::Integer && min.is_some_and(|min| min >= 0.0)).then_some("numeric");
            html! {
                input id=(id) type=(line.input_type()) name=(name) value=(text) placeholder=[&example] step=[step] min=[min]
                    max=[max] inputmode=[keypad] autocomplete=[autocomplete] dir=[(*line == Line::Text).then_some("auto")]
                    required[required] autofocus[autofocus] aria-invalid=[invalid] aria-describedby=[&notes_id];
            }
        }
        Widget::LongText | Widget::Lines | Widget::Json => html! {
            textarea.code[matches!(this.widget, Widget::Json)] id=(id) name=(name) rows="4" placeholder=[&example] dir="auto"
                required[required] autofocus[autofocus] aria-invalid=[invalid] aria-describedby=[&notes_id] {
                // HTML drops a line break in this place, which would otherwise be the text's own.
                "\n" (text)
            }
        },
        Widget::Choice(choices) => html! {
            select id=(id) name=(name) required[required] autofocus[autofocus] aria-invalid=[invalid] aria-describedby=[&notes_id] {
                option value="" { "Choose…" }
                @for choice in choices {
                    option value=(as_text(choice)) selected[is_chosen(this, choice)] { (choice_label(schema, choice)) }
                }
            }
        },
        Widget::File | Widget::Files => html! {
            input id=(id) type="file" name=(name) multiple[matches!(this.widget, Widget::Files)] required[required]
                autofocus[autofocus] aria-invalid=[invalid] aria-describedby=[&notes_id];
        },
    };
    html! { div.field { label for=(id) class=[marked] { (this.label) } (notes) (input) } }
}

fn members(this: &Control<'_>, is_needed: bool, focus: Option<&str>) -> Markup {
    let most =
        this.schema.keyword("maxItems").and_then(Value::as_u64).map_or(MOST_ROWS, |most| MOST_ROWS.min(most as usize));
    html! {
        @for child in &this.children { (control(child, is_needed, focus)) }
        @match &this.widget {
            Widget::Choices(choices) => {
                @for choice in choices {
                    label.tick {
                        input type="checkbox" name=(this.name) value=(as_text(choice)) checked[is_chosen(this, choice)];
                        span { (choice_label(this.schema.items().unwrap_or(Schema::ANY), choice)) }
                    }
                }
            }
            Widget::Rows => {
                // A row of clear checkboxes would send nothing, and so be gone when the form comes back.
                @for row in &this.children { input type="hidden" name={ (row.name) "[%row]" }; }
                @if this.children.len() < most {
                    button type="submit" name=(GROW) value=(this.name) formnovalidate { "Add another" }
                }
            }
            _ => {}
        }
    }
}

fn notes(control: &Control<'_>) -> Markup {
    let hint = match control.widget {
        Widget::Line(Line::Instant) => Some("In UTC."),
        Widget::Lines => Some("One on each line."),
        Widget::Json => Some("As JSON."),
        _ => None,
    };
    let hints: Vec<_> = control.schema.description().into_iter().chain(hint).collect();
    let lost: Vec<_> = control.files.iter().map(|file| file.name.as_deref().unwrap_or("the file")).collect();
    html! {
        @for hint in hints { p.hint dir="auto" { (hint) } }
        @if let Some(fault) = &control.fault { p.fault { (fault) } }
        @if !lost.is_empty() { p.again { "Please choose " (lost.join(", ")) " again. A browser does not keep files." } }
    }
}

fn bounds(line: Line, schema: Schema<'_>) -> [Option<f64>; 2] {
    let [min, max] = ["minimum", "maximum"].map(|bound| schema.node.get(bound).and_then(Value::as_f64));
    match line {
        // The browser counts its steps from the least.
        Line::Integer => [min.map(f64::ceil), max],
        Line::Number => [min, max],
        _ => [None, None],
    }
}

fn is_chosen(control: &Control<'_>, choice: &Value) -> bool {
    control.texts.contains(&as_text(choice))
}

/// The `title` beside its `const`, if it has one.
fn choice_label(schema: Schema<'_>, choice: &Value) -> String {
    let mut branches = ["oneOf", "anyOf"].into_iter().filter_map(|union| schema.keyword(union)?.as_array()).flatten();
    let title = branches.find(|branch| branch.get("const") == Some(choice)).and_then(|branch| branch.get("title"));
    as_text(title.unwrap_or(choice))
}
