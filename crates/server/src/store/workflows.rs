//! Workflows and their versions.

use planwire_api::{Standing, Version};
use rusqlite::{Connection, Result, params};
use serde_json::Value;

use super::sql::{Json, Sql, Word};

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
pub fn all(db: &Connection) -> Result<Vec<WorkflowRow>> {
    db.all("SELECT id, name, standing, version, is_from_file FROM workflows ORDER BY name COLLATE NOCASE", [], |row| {
        let (id, name, Word(standing), version, is_from_file) = row.try_into()?;
        Ok(WorkflowRow { id, name, standing, version, is_from_file })
    })
}

pub fn put(db: &Connection, row: &WorkflowRow) -> Result<()> {
    let values = params![row.id, row.name, Word(row.standing), row.version, row.is_from_file];
    db.change("REPLACE INTO workflows VALUES (?, ?, ?, ?, ?)", values).map(drop)
}

/// Newest first.
pub fn versions(db: &Connection, workflow: &str) -> Result<Vec<Version>> {
    db.all("SELECT number, published_ms FROM versions WHERE workflow = ? ORDER BY number DESC", [workflow], |row| {
        Ok(Version { number: row.get(0)?, published_ms: row.get(1)? })
    })
}

pub fn version(db: &Connection, workflow: &str, number: u32) -> Result<Option<VersionRow>> {
    let sql = "SELECT name, document, secrets FROM versions WHERE workflow = ? AND number = ?";
    db.first(sql, params![workflow, number], |row| {
        let (name, Json(document), sealed_secrets) = row.try_into()?;
        Ok(VersionRow { name, document, sealed_secrets })
    })
}

pub fn add_version(db: &Connection, workflow: &str, number: u32, row: &VersionRow, now_ms: u64) -> Result<()> {
    let values = params![workflow, number, row.name, now_ms, row.sealed_secrets, Json(&row.document)];
    db.change("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
}

/// Of every version that has any: its workflow, its number and its secrets.
pub fn sealed_secrets(db: &Connection) -> Result<Vec<(String, u32, Vec<u8>)>> {
    db.all("SELECT workflow, number, secrets FROM versions WHERE secrets IS NOT NULL", [], |row| row.try_into())
}

pub fn forget_secrets(db: &Connection, workflow: &str, number: u32) -> Result<()> {
    db.change("UPDATE versions SET secrets = NULL WHERE workflow = ? AND number = ?", params![workflow, number])
        .map(drop)
}
