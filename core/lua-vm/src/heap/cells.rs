//! Raw memory for objects.
//!
//! Small cells lie in aligned pages of one size each, and a page starts with a bitmap of the cells that the last
//! collection found alive. Allocation bumps a pointer through the gaps between those, so dead cells are never swept or
//! even touched. A large cell is a block of the system's, after a [`Large`].

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

const PAGE: usize = 16 << 10;
const GRAIN: usize = 8;
const BITMAP_WORDS: usize = PAGE / GRAIN / 64;
const CHUNK: Layout = match Layout::from_size_align(64 * PAGE, PAGE) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

/// A closure with 255 upvalues fits, so only strings and the parts of tables are ever large.
pub(crate) const MAX_SMALL: usize = 2304;

const SIZES: [u16; 28] = [
    16,
    24,
    32,
    40,
    48,
    56,
    64,
    80,
    96,
    112,
    128,
    160,
    192,
    224,
    256,
    320,
    384,
    448,
    512,
    640,
    768,
    896,
    1024,
    1280,
    1536,
    1792,
    2048,
    MAX_SMALL as u16,
];

/// By size in grains.
const CLASSES: [u8; MAX_SMALL / GRAIN + 1] = {
    let (mut classes, mut grains, mut class) = ([0; _], 0, 0);
    while grains <= MAX_SMALL / GRAIN {
        class += ((SIZES[class] as usize) < grains * GRAIN) as usize;
        classes[grains] = class as u8;
        grains += 1;
    }
    classes
};

type Bitmap = [u64; BITMAP_WORDS];

#[derive(Default)]
struct Class {
    /// The free run that is being used up.
    next: usize,
    end: usize,
    pages: Vec<usize>,
    /// How many of the pages have been entered since the last collection.
    entered: usize,
}

#[repr(C, align(16))]
struct Large {
    layout: Layout,
    /// Its place in [`Cells::large`].
    index: usize,
    is_marked: bool,
}

#[derive(Default)]
pub(super) struct Cells {
    classes: [Class; 32],
    spare_pages: Vec<usize>,
    chunks: Vec<*mut u8>,
    large: Vec<*mut Large>,
}

fn system_block(layout: Layout) -> *mut u8 {
    // SAFETY: no layout here is empty.
    let block = unsafe { alloc(layout) };
    if block.is_null() {
        handle_alloc_error(layout);
    }
    assert!((block.expose_provenance() + layout.size()) as u64 >> 48 == 0, "an address must fit in a value");
    block
}

/// The bitmap of the page that holds an address.
fn bitmap(address: usize) -> *mut Bitmap {
    (address & !(PAGE - 1)) as *mut Bitmap
}

/// Marks a cell, and says whether it was unmarked.
///
/// # Safety
/// `address` is that of a cell, which `is_large` or not.
#[inline(always)]
pub(super) unsafe fn mark(address: usize, is_large: bool) -> bool {
    // SAFETY: the caller's promise puts a `Large` before the cell, or a bitmap at the start of its page.
    unsafe {
        if is_large {
            return !std::mem::replace(&mut (*(address as *mut Large).sub(1)).is_marked, true);
        }
        let grain = address % PAGE / GRAIN;
        let word = &mut (*bitmap(address))[grain / 64];
        std::mem::replace(word, *word | 1 << (grain % 64)) >> (grain % 64) & 1 == 0
    }
}

/// # Safety
/// As for [`mark`].
#[inline(always)]
pub(super) unsafe fn is_marked(address: usize, is_large: bool) -> bool {
    let grain = address % PAGE / GRAIN;
    // SAFETY: as in `mark`.
    unsafe {
        match is_large {
            true => (*(address as *mut Large).sub(1)).is_marked,
            false => (*bitmap(address))[grain / 64] >> (grain % 64) & 1 != 0,
        }
    }
}

impl Cells {
    /// The address of `size` uninitialised bytes.
    #[inline(always)]
    pub(super) fn allocate(&mut self, size: usize) -> usize {
        if size > MAX_SMALL {
            return self.allocate_large(size);
        }
        let index = usize::from(CLASSES[size.div_ceil(GRAIN)]) % 32;
        if self.classes[index].next == self.classes[index].end {
            self.find_run(index);
        }
        let class = &mut self.classes[index];
        let address = class.next;
        class.next += usize::from(SIZES[index]);
        address
    }

    #[inline(never)]
    fn find_run(&mut self, index: usize) {
        let size = usize::from(SIZES[index]);
        let cells_end = size_of::<Bitmap>() + (PAGE - size_of::<Bitmap>()) / size * size;
        loop {
            let class = &mut self.classes[index];
            if let Some(&page) = class.pages[..class.entered].last() {
                // SAFETY: it is one of our pages.
                let marks = unsafe { &*bitmap(page) };
                let mut start = class.end - page;
                while start < cells_end && marks[start / GRAIN / 64] >> (start / GRAIN % 64) & 1 != 0 {
                    start += size;
                }
                if start < cells_end {
                    let (mut word, bit) = (start / GRAIN / 64, start / GRAIN % 64);
                    let mut bits = marks[word] >> bit << bit;
                    while bits == 0 && word + 1 < BITMAP_WORDS {
                        word += 1;
                        bits = marks[word];
                    }
                    let end = cells_end.min((word * 64 + bits.trailing_zeros() as usize) * GRAIN);
                    (class.next, class.end) = (page + start, page + end);
                    return;
                }
            }
            if class.entered == class.pages.len() {
                let page = self.spare_page();
                self.classes[index].pages.push(page);
            }
            let class = &mut self.classes[index];
            class.end = class.pages[class.entered] + size_of::<Bitmap>();
            class.entered += 1;
        }
    }

    fn spare_page(&mut self) -> usize {
        let page = self.spare_pages.pop().unwrap_or_else(|| {
            let chunk = system_block(CHUNK);
            self.chunks.push(chunk);
            self.spare_pages.extend((chunk.addr() + PAGE..chunk.addr() + CHUNK.size()).step_by(PAGE).rev());
            chunk.addr()
        });
        // SAFETY: it is one of our pages.
        unsafe { bitmap(page).write([0; _]) };
        page
    }

    #[inline(never)]
    fn allocate_large(&mut self, size: usize) -> usize {
        let layout = Layout::from_size_align(size_of::<Large>() + size, align_of::<Large>());
        let layout = layout.expect("the heap's limit keeps sizes small");
        let block = system_block(layout).cast::<Large>();
        // SAFETY: the block has room for it.
        unsafe { block.write(Large { layout, index: self.large.len(), is_marked: false }) };
        self.large.push(block);
        block.addr() + size_of::<Large>()
    }

    /// Gives a large cell back without waiting for a collection.
    ///
    /// # Safety
    /// `address` is that of a large cell which is never used again.
    pub(super) unsafe fn free_large(&mut self, address: usize) {
        // SAFETY: by the caller's promise it is in the list, whose blocks are all live.
        unsafe {
            let block = (address as *mut Large).sub(1);
            let index = (*block).index;
            self.large.swap_remove(index);
            if let Some(&moved) = self.large.get(index) {
                (*moved).index = index;
            }
            dealloc(block.cast(), (*block).layout);
        }
    }

    /// Nothing may be allocated from here until [`Cells::reuse_unmarked`].
    pub(super) fn clear_marks(&mut self) {
        for &page in self.classes.iter().flat_map(|class| &class.pages) {
            // SAFETY: it is one of our pages.
            unsafe { bitmap(page).write([0; _]) };
        }
    }

    /// # Safety
    /// No unmarked cell is ever used again.
    pub(super) unsafe fn reuse_unmarked(&mut self) {
        for class in &mut self.classes {
            // SAFETY: it is one of our pages.
            let is_empty = |page: &mut usize| unsafe { *bitmap(*page) == [0; _] };
            self.spare_pages.extend(class.pages.extract_if(.., is_empty));
            (class.next, class.end, class.entered) = (0, 0, 0);
        }
        for index in (0..self.large.len()).rev() {
            let block = self.large[index];
            // SAFETY: the list's blocks are live, and the caller gives up those that are unmarked.
            unsafe {
                if !std::mem::take(&mut (*block).is_marked) {
                    self.free_large(block.add(1).addr());
                }
            }
        }
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        // SAFETY: each block came from `system_block` with this layout.
        unsafe {
            self.chunks.iter().for_each(|&chunk| dealloc(chunk, CHUNK));
            self.large.iter().for_each(|&block| dealloc(block.cast(), (*block).layout));
        }
    }
}
