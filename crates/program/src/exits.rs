//! Which lines may leave the block that they are in.

use planwire_python_syntax::tree::{Line, Statement};

/// Whether the line may end the run, or an item of the loop around it.
pub(crate) fn may_leave(line: &Line) -> bool {
    fn leaves(line: &Line, is_in_own_loop: bool) -> bool {
        let is_loop = matches!(line.statement, Statement::For { .. } | Statement::While { .. });
        match line.statement {
            Statement::Return(_) => true,
            Statement::Continue | Statement::Break => !is_in_own_loop,
            Statement::Def { .. } => false,
            _ => line.blocks().into_iter().flatten().any(|inner| leaves(inner, is_in_own_loop || is_loop)),
        }
    }
    leaves(line, false)
}
