//! OpenGL's internal formats, and the format of OpenCL that has the same bytes.

use opencl_sys as cl;

const BYTE: u32 = 0x1400;
const UNSIGNED_BYTE: u32 = 0x1401;
const SHORT: u32 = 0x1402;
const UNSIGNED_SHORT: u32 = 0x1403;
const INT: u32 = 0x1404;
const UNSIGNED_INT: u32 = 0x1405;
const FLOAT: u32 = 0x1406;
const HALF_FLOAT: u32 = 0x140B;

/// `GL_RED`, `GL_RG` and `GL_RGBA`, which are also internal formats with no size.
const PLAIN: [u32; 3] = [0x1903, 0x8227, 0x1908];
/// The same with `_INTEGER`.
const INTEGER: [u32; 3] = [0x8D94, 0x8228, 0x8D99];
const ORDERS: [cl::cl_channel_order; 3] = [cl::CL_R, cl::CL_RG, cl::CL_RGBA];
const BGRA: u32 = 0x80E1;
const BGRA8_EXT: u32 = 0x93A1;
const SRGB8_ALPHA8: u32 = 0x8C43;
const RGBA8: u32 = 0x8058;

/// A channel's type in both APIs and its bytes. Then the internal formats of one, two and four such channels, and how
/// their pixels are named.
type Row = (cl::cl_channel_type, u32, u64, [u32; 3], [u32; 3]);

const ROWS: [Row; 12] = [
    (cl::CL_UNORM_INT8, UNSIGNED_BYTE, 1, [0x8229, 0x822B, RGBA8], PLAIN),
    (cl::CL_UNORM_INT16, UNSIGNED_SHORT, 2, [0x822A, 0x822C, 0x805B], PLAIN),
    (cl::CL_SNORM_INT8, BYTE, 1, [0x8F94, 0x8F95, 0x8F97], PLAIN),
    (cl::CL_SNORM_INT16, SHORT, 2, [0x8F98, 0x8F99, 0x8F9B], PLAIN),
    (cl::CL_HALF_FLOAT, HALF_FLOAT, 2, [0x822D, 0x822F, 0x881A], PLAIN),
    (cl::CL_FLOAT, FLOAT, 4, [0x822E, 0x8230, 0x8814], PLAIN),
    (cl::CL_SIGNED_INT8, BYTE, 1, [0x8231, 0x8237, 0x8D8E], INTEGER),
    (cl::CL_SIGNED_INT16, SHORT, 2, [0x8233, 0x8239, 0x8D88], INTEGER),
    (cl::CL_SIGNED_INT32, INT, 4, [0x8235, 0x823B, 0x8D82], INTEGER),
    (cl::CL_UNSIGNED_INT8, UNSIGNED_BYTE, 1, [0x8232, 0x8238, 0x8D7C], INTEGER),
    (cl::CL_UNSIGNED_INT16, UNSIGNED_SHORT, 2, [0x8234, 0x823A, 0x8D76], INTEGER),
    (cl::CL_UNSIGNED_INT32, UNSIGNED_INT, 4, [0x8236, 0x823C, 0x8D70], INTEGER),
];

#[derive(Clone, Copy)]
pub struct Format {
    pub order: cl::cl_channel_order,
    pub data_type: cl::cl_channel_type,
    pub(super) bytes: u64,
    /// What OpenGL's transfers of pixels call `internalformat`, `format` and `type`.
    pub(super) internal: u32,
    pub(super) channels: u32,
    pub(super) element: u32,
}

impl Format {
    /// The internal format that is like that of the device's image, which has no colour space and no order of its own.
    pub(super) fn as_stored(self) -> u32 {
        if [cl::CL_sRGBA, cl::CL_BGRA].contains(&self.order) { RGBA8 } else { self.internal }
    }

    pub(super) fn is_integer(self) -> bool {
        INTEGER.contains(&self.channels)
    }

    pub(super) fn of(internal: u32) -> Option<Self> {
        match internal {
            SRGB8_ALPHA8 => Some(Self { order: cl::CL_sRGBA, internal, ..Self::of(RGBA8)? }),
            BGRA | BGRA8_EXT => Some(Self { order: cl::CL_BGRA, internal, channels: BGRA, ..Self::of(RGBA8)? }),
            // The first versions of OpenGL gave only the count of channels.
            4 => Self::of(RGBA8),
            _ => ROWS.iter().find_map(|&(data_type, element, bytes, sized, names)| {
                let index = (0..3).find(|&index| internal == sized[index] || internal == PLAIN[index])?;
                let (order, bytes) = (ORDERS[index], bytes << index);
                Some(Self { order, data_type, bytes, internal: sized[index], channels: names[index], element })
            }),
        }
    }
}
