// The four schemes for the element type __TTL_T. The comments tell what happens in step i.

#define __TTL_Buffer TTL_local(__TTL_T) *
#define __TTL_Tile __TTL_SUB_TENSOR(, int_)
#define __TTL_Pair __TTL_tensor_name(TTL_io_, , , __TTL_T, , _t)
#define __TTL_SCHEME(name) __TTL_tensor_name(TTL_##name##_, const_, , __TTL_T, , _buffering_t)
#define __TTL_TYPED(tile) (*(const __TTL_Tile *)&(tile))

typedef struct {
    __TTL_Tile imported_to, to_export_from;
} __TTL_Pair;

__TTL_OVERLOAD __TTL_Pair TTL_create_io_tensors(__TTL_Tile imported_to, __TTL_Tile to_export_from) {
    return (__TTL_Pair){imported_to, to_export_from};
}

__TTL_OVERLOAD bool TTL_tensors_empty(__TTL_Pair pair) { return TTL_int_sub_tensor_empty(pair.imported_to); }

// ---- Import double buffering: wait for tile i, and start importing tile i+1 into the other buffer.
typedef struct {
    __TTL_importer_t in;
    TTL_local(void) *other;
} __TTL_SCHEME(import_double);

__TTL_OVERLOAD __TTL_SCHEME(import_double)
    __TTL_start_import_double_buffering(int line, __TTL_Buffer first, __TTL_Buffer second,
                                        __TTL_TENSOR(const_, ext_) source, TTL_event_t *event, TTL_tile_t tile) {
    return (__TTL_SCHEME(import_double)){__TTL_start_importer(line, __TTL_UNTYPED(source), event, tile, first), second};
}

__TTL_OVERLOAD __TTL_Tile __TTL_step_buffering(int line, __TTL_SCHEME(import_double) *scheme, TTL_tile_t next) {
    const TTL_int_sub_tensor_t current = __TTL_imported(&scheme->in);
    __TTL_await_tile(line, &scheme->in);
    __TTL_import_tile(line, &scheme->in, next, scheme->other, true);
    scheme->other = current.tensor.base;
    return __TTL_TYPED(current);
}

__TTL_OVERLOAD void __TTL_finish_buffering(int line, __TTL_SCHEME(import_double) *scheme) {
    (void)line;
    (void)scheme;
}

// ---- Export double buffering: wait for tile i-2 to leave, start exporting tile i-1, and hand out the other buffer.
typedef struct {
    __TTL_exporter_t out;
    TTL_local(void) *other;
} __TTL_SCHEME(export_double);

__TTL_OVERLOAD __TTL_SCHEME(export_double)
    __TTL_start_export_double_buffering(int line, __TTL_Buffer first, __TTL_Buffer second, __TTL_TENSOR(, ext_) target,
                                        TTL_event_t *event) {
    (void)line;
    return (__TTL_SCHEME(export_double)){__TTL_start_exporter(__TTL_UNTYPED(target), event, first), second};
}

__TTL_OVERLOAD __TTL_Tile __TTL_step_buffering(int line, __TTL_SCHEME(export_double) *scheme, TTL_tile_t tile) {
    TTL_local(void) *filled = scheme->out.buffer;
    __TTL_settle(line, scheme->out.event);
    __TTL_export_tile(line, &scheme->out, tile, scheme->other);
    scheme->other = filled;
    const TTL_int_sub_tensor_t output = __TTL_to_fill(&scheme->out);
    return __TTL_TYPED(output);
}

__TTL_OVERLOAD void __TTL_finish_buffering(int line, __TTL_SCHEME(export_double) *scheme) {
    __TTL_settle(line, scheme->out.event);
    __TTL_export_last(line, &scheme->out);
}

// ---- Simplex: three buffers. Wait for input i, export output i-1, and import input i+1 into the buffer that it left.
typedef struct {
    __TTL_importer_t in;
    __TTL_exporter_t out;
    // Where the kernel read its last input, and so where its next output goes.
    TTL_local(void) *other;
} __TTL_SCHEME(simplex);

__TTL_OVERLOAD __TTL_SCHEME(simplex)
    __TTL_start_simplex_buffering(int line, __TTL_Buffer first, __TTL_Buffer second, __TTL_Buffer third,
                                  __TTL_TENSOR(, ext_) source, __TTL_TENSOR(, ext_) target, TTL_event_t *event_in,
                                  TTL_event_t *event_out, TTL_tile_t tile) {
    return (__TTL_SCHEME(simplex)){__TTL_start_importer(line, __TTL_UNTYPED_CONST(source), event_in, tile, first),
                                   __TTL_start_exporter(__TTL_UNTYPED(target), event_out, second), third};
}

__TTL_OVERLOAD __TTL_Pair __TTL_step_buffering(int line, __TTL_SCHEME(simplex) *scheme, TTL_tile_t next_import,
                                               TTL_tile_t tile) {
    const TTL_int_sub_tensor_t input = __TTL_imported(&scheme->in);
    TTL_local(void) *filled = scheme->out.buffer;
    __TTL_await_tile(line, &scheme->in);
    __TTL_export_tile(line, &scheme->out, tile, scheme->other);
    // A copy fence would not do: it does not hold back the padding.
    __TTL_settle(line, scheme->out.event);
    __TTL_import_tile(line, &scheme->in, next_import, filled, true);
    scheme->other = input.tensor.base;
    const TTL_int_sub_tensor_t output = __TTL_to_fill(&scheme->out);
    return TTL_create_io_tensors(__TTL_TYPED(input), __TTL_TYPED(output));
}

__TTL_OVERLOAD void __TTL_finish_buffering(int line, __TTL_SCHEME(simplex) *scheme) {
    __TTL_await_tile(line, &scheme->in);
    __TTL_export_last(line, &scheme->out);
}

// ---- Duplex: a buffer each way. Import input i while exporting output i-1, and wait for both.
typedef struct {
    __TTL_importer_t in;
    __TTL_exporter_t out;
} __TTL_SCHEME(duplex);

__TTL_OVERLOAD __TTL_SCHEME(duplex)
    __TTL_start_duplex_buffering(int line, __TTL_TENSOR(, ext_) source, __TTL_Buffer input, __TTL_TENSOR(, ext_) target,
                                 __TTL_Buffer output, TTL_event_t (*events)[2], TTL_tile_t tile) {
    const __TTL_importer_t in = __TTL_start_importer(line, __TTL_UNTYPED_CONST(source), &(*events)[0], tile, input);
    __TTL_settle(line, in.event);
    return (__TTL_SCHEME(duplex)){in, __TTL_start_exporter(__TTL_UNTYPED(target), &(*events)[1], output)};
}

__TTL_OVERLOAD __TTL_Pair __TTL_step_buffering(int line, __TTL_SCHEME(duplex) *scheme, TTL_tile_t import_tile,
                                               TTL_tile_t export_tile) {
    __TTL_barrier();
    __TTL_import_tile(line, &scheme->in, import_tile, scheme->in.buffer, false);
    __TTL_export_tile(line, &scheme->out, export_tile, scheme->out.buffer);
    __TTL_wait(line, 2, scheme->in.event);
    *scheme->in.event = TTL_get_event();
    *scheme->out.event = TTL_get_event();
    const TTL_int_sub_tensor_t input = __TTL_imported(&scheme->in), output = __TTL_to_fill(&scheme->out);
    return TTL_create_io_tensors(__TTL_TYPED(input), __TTL_TYPED(output));
}

__TTL_OVERLOAD void __TTL_finish_buffering(int line, __TTL_SCHEME(duplex) *scheme) {
    __TTL_barrier();
    __TTL_export_last(line, &scheme->out);
}
