//! Reads a safetensors file one tensor at a time. Mapping it would count the whole file against
//! the process's memory, beside the packed weights made from it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

const LONGEST_HEADER: u64 = 100 << 20;

/// Errors are causes in words; the caller knows which file is at fault and what to do.
pub(crate) struct Tensors {
    path: PathBuf,
    header: Metadata,
    data_start: u64,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self, String> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let (length, mut json) = (u64::from_le_bytes(length), Vec::new());
            (&file).take(length.min(LONGEST_HEADER)).read_to_end(&mut json)?;
            let header: Metadata = serde_json::from_slice(&json)?;
            if file.metadata()?.len().checked_sub(header.data_len() as u64 + 8) != Some(length) {
                return Err("its size is not what its header says".into());
            }
            Ok(Self { path: path.to_owned(), header, data_start: 8 + length })
        };
        read().map_err(|error| error.to_string())
    }

    /// The names of the floating-point tensors, in file order.
    pub fn float_names(&self) -> Vec<String> {
        let is_float = |info: &TensorInfo| matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16);
        self.header
            .offset_keys()
            .into_iter()
            .filter(|name| self.header.info(name).is_some_and(is_float))
            .collect()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.header.info(name).is_some()
    }

    pub fn shape(&self, name: &str) -> Result<&[usize], String> {
        Ok(&self.info(name)?.shape)
    }

    /// A floating-point tensor that must hold `count` values, flattened.
    pub fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>, String> {
        match self.info(name)?.dtype {
            Dtype::F16 => Ok(self
                .read(name, Dtype::F16, count)?
                .into_iter()
                .map(|x| f16::from_bits(x).into())
                .collect()),
            Dtype::BF16 => Ok(self
                .read(name, Dtype::BF16, count)?
                .into_iter()
                .map(|x| bf16::from_bits(x).into())
                .collect()),
            _ => self.read(name, Dtype::F32, count),
        }
    }

    /// An int8 tensor that must hold `count` values, flattened.
    pub fn int8(&self, name: &str, count: usize) -> Result<Vec<i8>, String> {
        self.read(name, Dtype::I8, count)
    }

    fn info(&self, name: &str) -> Result<&TensorInfo, String> {
        self.header.info(name).ok_or_else(|| format!("there is no tensor {name}"))
    }

    fn read<T: Pod>(&self, name: &str, dtype: Dtype, count: usize) -> Result<Vec<T>, String> {
        let info = self.info(name)?;
        if info.dtype != dtype || info.shape.iter().product::<usize>() != count {
            return Err(format!("{name} is {} {:?}, not {count} values of {dtype}", info.dtype, info.shape));
        }
        let mut values = bytemuck::zeroed_vec(count);
        let bytes = bytemuck::cast_slice_mut(&mut values);
        // Each read has a handle of its own, so that threads can load layers side by side.
        let read = File::open(&self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.data_start + info.data_offsets.0 as u64))?;
            file.read_exact(bytes)
        });
        read.map_err(|error| format!("{name}: {error}"))?;
        match self.header.metadata().as_ref().and_then(|notes| notes.get(&checksum_key(name))) {
            Some(expected) if *expected != checksum(bytes) => Err(format!("the checksum of {name} is wrong")),
            _ => Ok(values),
        }
    }
}

/// The header note under which the int8 cache keeps a tensor's [`checksum`].
pub(super) fn checksum_key(name: &str) -> String {
    format!("crc32:{name}")
}

pub(super) fn checksum(bytes: &[u8]) -> String {
    crc32fast::hash(bytes).to_string()
}
