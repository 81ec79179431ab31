//! Every command once: the shortcuts, the command palette and the shortcut sheet are all made from this table.

mod keys;
mod sheet;

use std::time::Duration;

use leptos::{ev, prelude::*};
use leptos_use_event_listener::use_event_listener;
use planwire_graph::{framing::Starter, geometry::point, snap::GRID};
use planwire_run::debug::Aim;
use wasm_bindgen::JsCast;

use crate::browser::{comes_from, is_typing};
use crate::form::let_escape_restore_names;
use crate::state::editor::{Panel, auto_wire};
use crate::state::monitor::{Monitor, Place, Tab, use_monitor};
use crate::state::panels::{Panels, use_panels};
use crate::state::{
    Appearance, Catalog, Choice, Picking, Runs, SecretStore, Stage, use_appearance, use_catalog, use_runs, use_secrets,
    use_stage,
};
use crate::ui::{IconButton, Picker, icons};

/// Where the focus must be for a command's keys to work.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// Anywhere, even in a field.
    Always,
    /// Also in a field that edits the workflow, whose typing is committed first. A form has its own use for the keys.
    Editing,
    /// Anywhere but in a field.
    Page,
    Canvas,
}

pub struct Command {
    title: &'static str,
    icon: icondata_core::Icon,
    /// Such as `Mod+Shift+Z`, where `Mod` is Ctrl or Cmd. The first is the one shown.
    keys: &'static [&'static str],
    scope: Scope,
    run: fn(Commands),
}

/// Which commands a screen has.
#[derive(Clone, Copy, PartialEq)]
pub enum Repertoire {
    Editing,
    /// Its canvas only shows.
    Viewing,
    /// It has no canvas.
    Lists,
}

/// What commands act on.
#[derive(Clone, Copy)]
pub struct Commands {
    stage: Stage,
    appearance: Appearance,
    secrets: SecretStore,
    runs: Runs,
    panels: Panels,
    monitor: Monitor,
    repertoire: Repertoire,
    catalog: Catalog,
    shows_sheet: RwSignal<bool>,
}

const fn command(
    title: &'static str,
    icon: icondata_core::Icon,
    keys: &'static [&'static str],
    scope: Scope,
    run: fn(Commands),
) -> Command {
    Command { title, icon, keys, scope, run }
}

const ZOOM_STEP: f64 = 1.25;

pub static PALETTE: Command =
    command("All commands", icons::LuCommand, &["Mod+K"], Scope::Always, Commands::open_palette);
pub static FIND: Command = command("Find a step", icons::LuSearch, &["/"], Scope::Page, |on| on.stage.find_step());
pub static ADD_NOTE: Command =
    command("Add a note", icons::LuStickyNote, &["N"], Scope::Canvas, |on| on.stage.add_note());
pub static TIDY: Command = command("Tidy the layout", icons::LuNetwork, &["L"], Scope::Canvas, |on| on.stage.tidy());
pub static FIT: Command = command("Fit to window", icons::LuScan, &["F"], Scope::Canvas, |on| on.stage.editor.fit());
pub static ZOOM_IN: Command =
    command("Zoom in", icons::LuPlus, &["+", "="], Scope::Canvas, |on| on.stage.zoom_by(ZOOM_STEP));
pub static ZOOM_OUT: Command =
    command("Zoom out", icons::LuMinus, &["-"], Scope::Canvas, |on| on.stage.zoom_by(1.0 / ZOOM_STEP));
pub static UNDO: Command = command("Undo", icons::LuUndo2, &["Mod+Z"], Scope::Page, |on| on.stage.editor.undo());
pub static REDO: Command =
    command("Redo", icons::LuRedo2, &["Mod+Shift+Z", "Mod+Y"], Scope::Page, |on| on.stage.editor.redo());
pub static SHORTCUTS: Command =
    command("Keyboard shortcuts", icons::LuKeyboard, &["?"], Scope::Page, |on| on.shows_sheet.set(true));
pub static THEME: Command =
    command("Switch light and dark", icons::LuSunMoon, &[], Scope::Page, |on| on.appearance.toggle());
static RUNS: Command =
    command("Runs on the server", icons::LuActivity, &[], Scope::Page, |on| on.monitor.go(Place::Tab(Tab::Runs)));
static INBOX: Command = command("Inbox", icons::LuInbox, &[], Scope::Page, |on| on.monitor.go(Place::Tab(Tab::Inbox)));
static PUBLISHED: Command =
    command("Published workflows", icons::LuServer, &[], Scope::Page, |on| on.monitor.go(Place::Tab(Tab::Published)));
static EDITOR: Command =
    command("Back to the editor", icons::LuArrowLeft, &[], Scope::Page, |on| on.monitor.go(Place::Editor));
static SELECT_NOTHING: Command =
    command("Select nothing", icons::LuX, &["Escape"], Scope::Canvas, |on| on.stage.select_nothing());

#[rustfmt::skip]
static GROUPS: [(&str, &[&Command]); 3] = [
    ("Workflow", &[
        &PALETTE,
        &command("Describe a task", icons::LuSparkles, &["T"], Scope::Canvas, |_| _ = control("task").map(|field| field.focus())),
        &command("Run or stop", icons::LuPlay, &["Mod+Enter"], Scope::Editing, |_| _ = control("run").map(|button| button.click())),
        &command("Run the selected step", icons::LuPlay, &["R"], Scope::Canvas, |on| on.runs.request_selected(Aim::Only)),
        &command("Run up to the selected step", icons::LuArrowRightToLine, &["Shift+R"], Scope::Canvas, |on| on.runs.request_selected(Aim::UpTo)),
        &command("Dry run", icons::LuFlaskConical, &[], Scope::Page, |on| on.runs.request(Aim::Dry)),
        &command("Run history", icons::LuHistory, &[], Scope::Page, |on| on.runs.open_history()),
        &command("Share", icons::LuShare2, &[], Scope::Page, |_| _ = control("share").map(|button| button.click())),
        &command("Publish", icons::LuRocket, &[], Scope::Page, |_| _ = control("publish").map(|button| button.click())),
        &command("Secrets", icons::LuKeyRound, &[], Scope::Page, |on| on.secrets.shows_dialog.set(true)),
        &command("Connections", icons::LuCable, &[], Scope::Page, |on| on.secrets.connections.shows_dialog.set(true)),
        &command("Show problems", icons::LuCircleAlert, &["P"], Scope::Canvas, |on| on.stage.editor.panel.set(Some(Panel::Problems))),
        &RUNS,
        &INBOX,
        &PUBLISHED,
        &UNDO,
        &REDO,
        &SHORTCUTS,
    ]),
    ("Edit", &[
        &command("Add a step", icons::LuPlus, &["A"], Scope::Canvas, |on| on.stage.pick_tool(None)),
        &command("Add tools", icons::LuImport, &[], Scope::Page, |_| use_catalog().adding.is_open.set(true)),
        &ADD_NOTE,
        &command("Edit the selection", icons::LuPencil, &["Enter"], Scope::Canvas, |on| on.stage.edit_selection()),
        &command("Wire or unplug a port", icons::LuCable, &["W"], Scope::Canvas, |on| on.stage.wire_by_keyboard()),
        &command("Auto-wire the selection", icons::LuCable, &["Shift+W"], Scope::Canvas, |on| auto_wire(on.stage.editor, false)),
        &command("Auto-wire all steps", icons::LuCable, &[], Scope::Page, |on| auto_wire(on.stage.editor, true)),
        &command("Show all or fewer ports", icons::LuChevronsUpDown, &["E"], Scope::Canvas, |on| on.stage.toggle_all_ports()),
        &command("Group into a workflow", icons::LuGroup, &["G"], Scope::Canvas, |on| on.stage.group_selection()),
        &command("Add code", icons::LuCode, &[], Scope::Page, |on| on.stage.add_python(Starter::Code, None)),
        &command("Add a For each frame", icons::LuRepeat, &[], Scope::Page, |on| on.stage.add_python(Starter::ForEach, None)),
        &command("Add an If frame", icons::LuSplit, &[], Scope::Page, |on| on.stage.add_python(Starter::If, None)),
        &command("Add a Try frame", icons::LuShield, &[], Scope::Page, |on| on.stage.add_python(Starter::Try, None)),
        &command("Move into a frame", icons::LuLogIn, &["M"], Scope::Canvas, |on| on.stage.pick_frame()),
        &command("Move out of the frame", icons::LuArrowRightFromLine, &["Shift+M"], Scope::Canvas, |on| on.stage.leave_frame()),
        &command("New workflow tool", icons::LuWorkflow, &[], Scope::Page, |on| on.stage.add_workflow_tool()),
        &command("New agent", icons::LuBot, &[], Scope::Page, |on| on.stage.add_agent()),
        &command("Duplicate", icons::LuCopy, &["Mod+D"], Scope::Canvas, |on| on.stage.duplicate()),
        &command("Delete", icons::LuTrash2, &["Delete", "Backspace"], Scope::Canvas, |on| on.stage.delete_selection()),
        &command("Select all", icons::LuSquareDashed, &["Mod+A"], Scope::Canvas, |on| on.stage.select_all()),
        &SELECT_NOTHING,
        &TIDY,
    ]),
    ("View", &[
        &FIND,
        &command("Next step", icons::LuChevronRight, &["]"], Scope::Canvas, |on| on.stage.step_selection(1)),
        &command("Previous step", icons::LuChevronLeft, &["["], Scope::Canvas, |on| on.stage.step_selection(-1)),
        &command("Open the workflow tool", icons::LuFolderOpen, &["O"], Scope::Canvas, |on| on.stage.open_selection()),
        &command("Go back out of a workflow tool", icons::LuArrowLeft, &["U"], Scope::Canvas, |on| on.stage.go_up()),
        &FIT,
        &ZOOM_IN,
        &ZOOM_OUT,
        &command("Zoom to 100%", icons::LuZoomIn, &["0"], Scope::Canvas, |on| on.stage.reset_zoom()),
        &command("Reset the panels", icons::LuPanelLeft, &[], Scope::Page, |on| on.panels.reset()),
        &THEME,
    ]),
];

impl Repertoire {
    fn commands(self) -> Vec<&'static Command> {
        let ([(_, workflow), (_, edit), (_, view)], places) = (GROUPS, [&PALETTE, &EDITOR, &RUNS, &INBOX, &PUBLISHED]);
        match self {
            Self::Editing => [workflow, edit, view].concat(),
            Self::Viewing => [&places[..], &[&SELECT_NOTHING], view].concat(),
            Self::Lists => [&places[..], &[&THEME]].concat(),
        }
    }
}

/// A control that another part of the page owns, and marks with `data-command`.
fn control(name: &str) -> Option<web_sys::HtmlElement> {
    document().query_selector(&format!("[data-command={name}]")).ok()??.dyn_into().ok()
}

/// Every field commits when it is left. This one gets the focus back.
fn commit_typing(event: &ev::KeyboardEvent) {
    // A code editor's own element is in a shadow root.
    if let Ok(field) = event.composed_path().get(0).dyn_into::<web_sys::HtmlElement>() {
        _ = (field.blur(), field.focus());
    }
}

impl Commands {
    pub fn new(repertoire: Repertoire) -> Self {
        Self {
            stage: use_stage(),
            appearance: use_appearance(),
            secrets: use_secrets(),
            runs: use_runs(),
            panels: use_panels(),
            monitor: use_monitor(),
            repertoire,
            catalog: use_catalog(),
            shows_sheet: RwSignal::new(false),
        }
    }

    fn open_palette(self) {
        let choices =
            self.repertoire.commands().into_iter().filter(|command| !std::ptr::eq(*command, &PALETTE)).map(|command| {
                Choice::new(command.icon, command.title, command.shortcut().unwrap_or_default(), move || {
                    (command.run)(self)
                })
            });
        let triggers = (self.repertoire == Repertoire::Editing).then(|| self.stage.trigger_choices(self.catalog));
        let choices = choices.chain(triggers.unwrap_or_default());
        self.stage.picking.set(Some(Picking::new("Commands", "No command matches.", choices)));
    }

    fn on_key(self, event: &ev::KeyboardEvent) {
        if event.default_prevented() || comes_from(event, "dialog").is_some() {
            return;
        }
        let is_in_scope = |scope: Scope| match scope {
            Scope::Always => true,
            Scope::Editing => !is_typing(event) || comes_from(event, "form").is_none(),
            Scope::Page => !is_typing(event),
            Scope::Canvas => self.stage.has_focus(),
        };
        let arrow = match event.key().as_str() {
            "ArrowLeft" => Some(point(-GRID, 0.0)),
            "ArrowRight" => Some(point(GRID, 0.0)),
            "ArrowUp" => Some(point(0.0, -GRID)),
            "ArrowDown" => Some(point(0.0, GRID)),
            _ => None,
        };
        if let Some(command) = self
            .repertoire
            .commands()
            .into_iter()
            .find(|command| command.is_pressed(event) && is_in_scope(command.scope))
        {
            match command.scope == Scope::Editing && is_typing(event) {
                true if event.repeat() => {}
                true => {
                    commit_typing(event);
                    // Later, since an edit closes whatever dialog is on the way to a run.
                    set_timeout(move || (command.run)(self), Duration::ZERO);
                }
                false => (command.run)(self),
            }
        } else if let Some(arrow) = arrow.filter(|_| {
            self.repertoire != Repertoire::Lists && self.stage.has_focus() && !event.alt_key() && !event.meta_key()
        }) {
            self.stage.nudge(arrow * if event.shift_key() { 5.0 } else { 1.0 });
        } else {
            if event.key() == "Escape" && comes_from(event, ".side").is_some() {
                self.stage.focus();
            }
            return;
        }
        event.prevent_default();
    }
}

/// Listens for shortcuts, and shows the lists and the sheet that commands open.
#[component]
pub fn CommandLayer() -> impl IntoView {
    let commands: Commands = expect_context();
    _ = use_event_listener(window(), ev::keydown, move |event| commands.on_key(&event));
    let_escape_restore_names();
    view! {
        <Picker picking=commands.stage.picking />
        <Show when=move || commands.shows_sheet.get()>
            <sheet::ShortcutSheet on_close=move |()| commands.shows_sheet.set(false) />
        </Show>
    }
}

#[component]
pub fn CommandButton(command: &'static Command, #[prop(optional, into)] disabled: Signal<bool>) -> impl IntoView {
    let commands: Commands = expect_context();
    let tooltip = command.shortcut().map_or(command.title.to_owned(), |keys| format!("{} ({keys})", command.title));
    let on_click = move |event: ev::MouseEvent| {
        // After a click, keys such as Delete go on acting on the canvas. A keyboard user stays on the button.
        if event.detail() > 0 && command.scope == Scope::Canvas {
            commands.stage.focus();
        }
        (command.run)(commands);
    };
    view! { <IconButton icon=command.icon label=command.title tooltip disabled on_click=on_click /> }
}
