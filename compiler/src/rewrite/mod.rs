//! Changes to the IR that several passes make.

pub mod arithmetic;
pub mod barriers;
pub mod copies;
pub mod demote;
pub mod funnel;
pub mod inlining;
pub mod linking;
pub mod printf;
pub mod segments;
pub mod untangle;
