//! Reading, from files on disk to sessions and rows.

mod cleaning;
mod containers;
mod delimited;
mod docs;
mod events;
mod exports;
mod impressions;
mod invariance;
mod json;
mod limits;
mod people;
mod results;
mod support;
mod tables;
mod times;
mod web;
