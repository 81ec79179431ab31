//! The controls for the fields of the input or output, with the fields or options inside each.

use leptos::{html, prelude::*};
use planwire_document::rename::{self, Refusal};
use planwire_value::{Path, Segment};

use super::edits::{Fields, are_numbers};
use super::holder::Holder;
use super::rows::{Inside, Row, field_types, row_at};
use crate::form::{parse_number, plain, select_options};
use crate::state::{Editor, editor::Spot};
use crate::ui::{Icon, IconButton, focus_last_row, icons};
use crate::views::inspector::apply_typed;
use crate::views::inspector::name_field::{NameField, RenameError};

/// One holder's fields as they are now.
#[derive(Clone, Copy)]
pub struct Tree {
    pub editor: Editor,
    pub holder: StoredValue<Holder>,
    pub spot: Spot,
    pub rows: Memo<Vec<Row>>,
}

impl Tree {
    fn fields(self) -> Fields {
        self.holder.read_value().fields(&self.editor.document_untracked())
    }
}

/// Where typing is kept for the field at this place. That stays the same when an object around it becomes a list of them.
fn by_names(at: &Path) -> Path {
    Path(at.0.iter().filter(|segment| matches!(segment, Segment::Key(_))).cloned().collect())
}

/// The fields inside the row that `trail` leads to, or with no trail those at the top.
pub fn field_list(tree: Tree, trail: Vec<usize>) -> AnyView {
    let trail = StoredValue::new(trail);
    let owner = Memo::new(move |_| {
        let rows = tree.rows.read();
        row_at(&rows, &trail.read_value())
            .map_or((Path::default(), rows.len()), |row| (row.content.clone(), row.fields.len()))
    });
    let list = NodeRef::<html::Div>::new();
    let add = move |_| {
        tree.editor.apply(tree.fields().add(&owner.get_untracked().0));
        focus_last_row(list);
    };
    let label = move || match owner.get().0.to_string().trim_end_matches("[0]") {
        "" => "Add a field".to_owned(),
        owner => format!("Add a field to {owner}"),
    };
    let row = move |index| view! { <FieldRow tree trail=[trail.get_value(), vec![index]].concat() /> };
    view! {
        <div node_ref=list class="form-rows">
            <For each=move || 0..owner.read().1 key=|index| *index children=row />
        </div>
        <button type="button" class="button small quiet" aria-label=label on:click=add>
            <Icon icon=icons::LuPlus />
            "Add a field"
        </button>
    }
    .into_any()
}

/// Renames a row's field, or the `option` of it at this index. That may be after its panel is gone, so the row is found
/// afresh.
fn commit(
    editor: Editor,
    holder: &Holder,
    trail: &[usize],
    option: Option<usize>,
    new: &str,
) -> Result<(), RenameError> {
    let fields = holder.fields(&editor.document_untracked());
    let rows = fields.rows();
    let row = row_at(&rows, trail).ok_or(RenameError::FieldGone)?;
    let (whole, body) = editor.whole_and_body();
    let (holder, owner) = (holder.seen_from_outside(body), row.at.parent().unwrap_or_default());
    let edit = match option {
        // Fields that only wires imply are in no schema, where the rename would find them.
        None if fields.has(&owner.join(new)) => Err(Refusal::FieldTaken(new.to_owned())),
        None => rename::field(&whole, &holder, &owner, &row.name, new),
        Some(index) => {
            let old = row.options.get(index).ok_or(RenameError::FieldGone)?;
            let new = match are_numbers(&row.options) {
                true => parse_number(new).ok_or(RenameError::OptionNoNumber)?.into(),
                false => new.into(),
            };
            rename::option(&whole, &holder, &row.content, old, &new)
        }
    };
    editor.try_apply_to_whole(edit?, None)?;
    let old = option.and_then(|index| row.options.get(index)).map_or_else(|| row.name.clone(), plain);
    editor.warn_of_leftovers(&old, new);
    Ok(())
}

#[component]
fn FieldRow(tree: Tree, trail: Vec<usize>) -> impl IntoView {
    let (editor, holder) = (tree.editor, tree.holder.get_value());
    let stored = StoredValue::new(trail.clone());
    let row = Memo::new(move |_| row_at(&tree.rows.read(), &stored.read_value()).cloned().unwrap_or_default());
    let fields = move || tree.fields();
    let at = move || row.read_untracked().at.clone();
    let rename = move |_: &str, new: &str| commit(editor, &holder, &trail, None, new);
    let spot = tree.spot.within_changing(Signal::derive(move || by_names(&row.read().at)));
    let retype = move |event| {
        if let Some((label, new)) = field_types().into_iter().find(|(label, _)| *label == event_target_value(&event)) {
            let row = row.get_untracked();
            spot.set_aside(&row.type_label, &fields().node(&row));
            editor.apply(fields().retype(&row, new, spot.take_back(label)));
        }
    };
    let remove = move |_| {
        spot.clear_all();
        editor.apply(fields().remove(&row.get_untracked()));
    };
    let require = move |event| _ = editor.apply(fields().require(&row.get_untracked(), event_target_checked(&event)));
    let type_label = Memo::new(move |_| row.read().type_label.clone());
    let options = move || select_options(field_types().into_iter().map(|(label, _)| label).collect(), type_label.get());
    let inside = Memo::new(move |_| row.read().inside);
    let inner = move || match inside.get() {
        Inside::Nothing => ().into_any(),
        Inside::Fields => view! { <div class="form-group">{field_list(tree, stored.get_value())}</div> }.into_any(),
        Inside::Options => view! { <Options tree row trail=stored /> }.into_any(),
        Inside::Composed => {
            view! { <p class="hint">"This type is made from other schemas. To change its parts, edit the JSON."</p> }
                .into_any()
        }
    };
    view! {
        <div class="interface-field" role="group" aria-label=move || row.read().at.to_string()>
            <div class="inspector-title">
                <NameField label="Field name" name=Signal::derive(move || row.read().name.clone()) spot rename />
                <IconButton icon=icons::LuTrash2 label="Remove field" on_click=remove />
            </div>
            <div class="row">
                <select class="grow" aria-label="Type" on:change=retype>{options}</select>
                <label class="row">
                    <input type="checkbox" prop:checked=move || row.read().is_required on:change=require />
                    "Required"
                </label>
            </div>
            <input
                aria-label="Description"
                placeholder="Description"
                prop:value=move || row.read().description.clone()
                on:input=move |event| apply_typed(editor, fields().describe(&at(), &event_target_value(&event)))
            />
            {inner}
        </div>
    }
}

#[component]
fn Options(tree: Tree, row: Memo<Row>, trail: StoredValue<Vec<usize>>) -> impl IntoView {
    let editor = tree.editor;
    let fields = move || tree.fields();
    let count = Memo::new(move |_| row.read().options.len());
    let list = NodeRef::<html::Div>::new();
    let add = move |_| {
        editor.apply(fields().add_option(&row.get_untracked()));
        focus_last_row(list);
    };
    let option = move |index: usize| {
        let (trail, holder) = (trail.get_value(), tree.holder.get_value());
        let name = Signal::derive(move || row.read().options.get(index).map(plain).unwrap_or_default());
        let rename = move |_: &str, new: &str| commit(editor, &holder, &trail, Some(index), new);
        let spot =
            tree.spot.within_changing(Signal::derive(move || by_names(&row.read().at).join(name.read().as_str())));
        let remove = move |_| {
            spot.clear_all();
            editor.apply(fields().set_option(&row.get_untracked(), index, None));
        };
        view! {
            <div class="inspector-title">
                <NameField label="Option" name spot rename />
                <IconButton
                    icon=icons::LuX
                    label="Remove option"
                    attr:disabled=move || count.get() == 1
                    on_click=remove
                />
            </div>
        }
    };
    view! {
        <div class="form-group">
            <div node_ref=list class="form-rows interface-options">
                <For each=move || 0..count.get() key=|index| *index children=option />
            </div>
            <button type="button" class="button small quiet" on:click=add>
                <Icon icon=icons::LuPlus />
                "Add an option"
            </button>
        </div>
    }
}
