//! Workflows and their versions.

use planwire_api::{Standing, Version};
use serde_json::Value;

use super::Result;
use super::columns::{Json, Word};
use super::sql::{Db, Touched, params};

#[derive(Clone)]
pub struct WorkflowRow {
    pub id: String,
    pub name: String,
    pub standing: Standing,
    pub version: u32,
    pub is_from_file: bool,
}

pub struct VersionRow {
    pub name: String,
    pub document: Value,
    pub sealed_secrets: Option<Vec<u8>>,
}

/// By name.
pub fn all(db: &Db) -> Result<Vec<WorkflowRow>> {
    let rows =
        db.all("SELECT id, name, standing, version, is_from_file FROM workflows ORDER BY lower(name)", params![])?;
    let read =
        |(id, name, Word(standing), version, is_from_file)| WorkflowRow { id, name, standing, version, is_from_file };
    Ok(rows.into_iter().map(read).collect())
}

pub fn put(db: &Db, row: &WorkflowRow) -> Result<()> {
    db.change("DELETE FROM workflows WHERE id = ?", params![row.id])?;
    let sql = "INSERT INTO workflows VALUES (?, ?, ?, ?, ?)";
    db.change_as(Touched::Copied, sql, params![row.id, row.name, Word(row.standing), row.version, row.is_from_file])
        .map(drop)
}

/// Newest first.
pub fn versions(db: &Db, workflow: &str) -> Result<Vec<Version>> {
    let sql = "SELECT number, published_ms FROM versions WHERE workflow = ? ORDER BY number DESC";
    Ok(db
        .all(sql, params![workflow])?
        .into_iter()
        .map(|(number, published_ms)| Version { number, published_ms })
        .collect())
}

pub fn version(db: &Db, workflow: &str, number: u32) -> Result<Option<VersionRow>> {
    let sql = "SELECT name, document, secrets FROM versions WHERE workflow = ? AND number = ?";
    let read = |(name, Json(document), sealed_secrets)| VersionRow { name, document, sealed_secrets };
    Ok(db.first(sql, params![workflow, number])?.map(read))
}

pub fn add_version(db: &Db, workflow: &str, number: u32, row: &VersionRow, now_ms: u64) -> Result<()> {
    let sql = "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)";
    db.change(sql, params![workflow, number, row.name, now_ms, row.sealed_secrets, Json(&row.document)]).map(drop)
}

/// Of every version that has any: its workflow, its number and its secrets.
pub fn sealed_secrets(db: &Db) -> Result<Vec<(String, u32, Vec<u8>)>> {
    db.all("SELECT workflow, number, secrets FROM versions WHERE secrets IS NOT NULL", params![])
}

pub fn forget_secrets(db: &Db, workflow: &str, number: u32) -> Result<()> {
    db.change("UPDATE versions SET secrets = NULL WHERE workflow = ? AND number = ?", params![workflow, number])
        .map(drop)
}
