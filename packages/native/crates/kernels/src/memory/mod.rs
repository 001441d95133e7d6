mod arena;
mod buffer;
mod system;

pub use buffer::Buffer;
