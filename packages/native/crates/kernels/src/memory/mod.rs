mod arena;
mod buffer;
mod system;

pub use arena::idle_bytes;
pub use buffer::Buffer;
