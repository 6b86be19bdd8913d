/* Every dispatch CSV of the shared data opens, with the figures that Python's csv module gives. */
#include "support/dispatch_text.h"

typedef struct Facts {
    const char *path;
    size_t dispatches;
    int64_t duration_ns; /* in all; 0 where the file gives none */
    const char *column;  /* one of the last, and its total */
    double total;
} Facts;

static const Facts files[] = {
    {"rocprof-v1/laplacian/data_movement.csv", 1004, 0, "TCP_TCC_WRITE_REQ_sum", 16679823617},
    {"rocprof-v1/laplacian/results.csv", 1004, 2610787312, "grd", 134620381440},
    {"rocprofv3/attention/hit_rate_counter_collection.csv", 241, 2898333802, "TCP_TOTAL_CACHE_ACCESSES_sum",
     325956147421},
    {"rocprofv3/docs-2024/counter_collection.csv", 7, 0, "SQ_WAVES", 114688},
    {"rocprofv3/docs-2024/kernel_trace.csv", 7, 795453, "Grid_Size_Z", 7},
    {"rocprofv3/docs-2025/counter_collection.csv", 4, 196900, "SQ_WAVES", 65536},
    {"rocprofv3/docs-2025/kernel_trace.csv", 9, 96160, "Grid_Size_Z", 9},
    {"rocprofv3/llamacpp/decode_fetch_counter_collection.csv", 34, 467793, "FETCH_SIZE", 42346.6875},
    {"rocprofv3/llamacpp/decode_kernel_trace.csv", 144, 1857381, "Grid_Size_Z", 330},
    {"rocprofv3/llamacpp/decode_stall_counter_collection.csv", 34, 463587, "WriteUnitStalled", 9.73325},
    {"rocprofv3/llamacpp/prefill_kernel_trace.csv", 1128, 66066571, "Grid_Size_Z", 1968},
    {"workloads/long-form-mi300x/pmc_perf.csv", 3, 22194, "TD_SPI_STALL_sum", 488},
    {"workloads/mixbench-mi200/SQ_IFETCH_LEVEL.csv", 167, 853528433, "SQ_ACCUM_PREV_HIRES", 23071150880},
    {"workloads/mixbench-mi200/SQ_INST_LEVEL_LDS.csv", 167, 852229036, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/mixbench-mi200/SQ_INST_LEVEL_SMEM.csv", 167, 118834778371, "SQ_ACCUM_PREV_HIRES",
     14079806696},
    {"workloads/mixbench-mi200/SQ_INST_LEVEL_VMEM.csv", 167, 1940812214, "SQ_ACCUM_PREV_HIRES", 145250207976},
    {"workloads/mixbench-mi200/SQ_LEVEL_WAVES.csv", 167, 866940377, "SQ_ACCUM_PREV_HIRES", 202927002528},
    {"workloads/mixbench-mi200/pmc_perf.csv", 167, 42795834, "TCC_EA_WRREQ_LEVEL_sum", 1693937750},
    {"workloads/mixbench-mi200/timestamps.csv", 167, 42795834, "grd", 725647360},
    {"workloads/pytorch-mi300/no_swizzle_pmc_perf.csv", 270, 23985814, "GRBM_GUI_ACTIVE_13", 392760115},
    {"workloads/pytorch-mi300/pmc_perf.csv", 270, 23963698, "GRBM_GUI_ACTIVE_13", 388472788},
    {"workloads/pytorch-mi300/timestamps.csv", 270, 23963698, "Grid_Size", 82289416},
    {"workloads/vcopy-mi100-passes/SQ_IFETCH_LEVEL.csv", 3, 61600, "SQ_ACCUM_PREV_HIRES", 3778068},
    {"workloads/vcopy-mi100-passes/SQ_INST_LEVEL_LDS.csv", 3, 61600, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi100-passes/SQ_INST_LEVEL_SMEM.csv", 3, 61600, "SQ_ACCUM_PREV_HIRES", 70334224},
    {"workloads/vcopy-mi100-passes/SQ_INST_LEVEL_VMEM.csv", 3, 61600, "SQ_ACCUM_PREV_HIRES", 252628196},
    {"workloads/vcopy-mi100-passes/SQ_LEVEL_WAVES.csv", 3, 61600, "SQ_ACCUM_PREV_HIRES", 305244036},
    {"workloads/vcopy-mi100-passes/pmc_perf_0.csv", 3, 61760, "TCC_PROBE_ALL_sum", 0},
    {"workloads/vcopy-mi100-passes/pmc_perf_1.csv", 3, 61760, "TCC_RW_REQ_sum", 786576},
    {"workloads/vcopy-mi100-passes/pmc_perf_10.csv", 3, 61760, "TCC_EA_ATOMIC_LEVEL_sum", 0},
    {"workloads/vcopy-mi100-passes/pmc_perf_11.csv", 3, 61760, "TCC_EA_ATOMIC_LEVEL[31]", 0},
    {"workloads/vcopy-mi100-passes/pmc_perf_12.csv", 3, 61760, "TCC_EA_RDREQ_GMI_CREDIT_STALL[31]", 0},
    {"workloads/vcopy-mi100-passes/pmc_perf_13.csv", 3, 61760, "TCC_EA_WRREQ_64B[31]", 9586},
    {"workloads/vcopy-mi100-passes/pmc_perf_14.csv", 3, 61760, "TCC_EA_WRREQ_LEVEL[31]", 4882906},
    {"workloads/vcopy-mi100-passes/pmc_perf_15.csv", 3, 61760, "TCC_REQ[31]", 24576},
    {"workloads/vcopy-mi100-passes/pmc_perf_16.csv", 3, 61760, "TCC_WRITE[31]", 12288},
    {"workloads/vcopy-mi100-passes/pmc_perf_2.csv", 3, 61760, "TCC_MISS_sum", 787372},
    {"workloads/vcopy-mi100-passes/pmc_perf_3.csv", 3, 61760, "TCC_WRITEBACK_sum", 304383},
    {"workloads/vcopy-mi100-passes/pmc_perf_4.csv", 3, 61760, "TCC_EA_WRREQ_DRAM_sum", 304073},
    {"workloads/vcopy-mi100-passes/pmc_perf_5.csv", 3, 61760, "TCC_EA_WRREQ_DRAM_CREDIT_STALL_sum", 337501},
    {"workloads/vcopy-mi100-passes/pmc_perf_6.csv", 3, 61760, "TCC_EA_RDREQ_DRAM_sum", 394190},
    {"workloads/vcopy-mi100-passes/pmc_perf_7.csv", 3, 61760, "TCC_TAG_STALL_sum", 358506},
    {"workloads/vcopy-mi100-passes/pmc_perf_8.csv", 3, 61760, "TCC_ALL_TC_OP_INV_EVICT_sum", 0},
    {"workloads/vcopy-mi100-passes/pmc_perf_9.csv", 3, 61760, "TCC_EA_WRREQ_LEVEL_sum", 158153035},
    {"workloads/vcopy-mi100-passes/timestamps.csv", 3, 61600, "Grid_Size", 3145728},
    {"workloads/vcopy-mi100/SQ_IFETCH_LEVEL.csv", 3, 62560, "SQ_ACCUM_PREV_HIRES", 3777172},
    {"workloads/vcopy-mi100/SQ_INST_LEVEL_LDS.csv", 3, 62560, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi100/SQ_INST_LEVEL_SMEM.csv", 3, 62560, "SQ_ACCUM_PREV_HIRES", 75478240},
    {"workloads/vcopy-mi100/SQ_INST_LEVEL_VMEM.csv", 3, 62560, "SQ_ACCUM_PREV_HIRES", 251377888},
    {"workloads/vcopy-mi100/SQ_LEVEL_WAVES.csv", 3, 62560, "SQ_ACCUM_PREV_HIRES", 302065652},
    {"workloads/vcopy-mi100/pmc_perf.csv", 3, 62560, "TCC_EA_RDREQ_GMI_CREDIT_STALL[31]", 0},
    {"workloads/vcopy-mi100/timestamps.csv", 3, 62560, "Grid_Size", 3145728},
    {"workloads/vcopy-mi200/SQ_IFETCH_LEVEL.csv", 3, 52320, "SQ_ACCUM_PREV_HIRES", 3637928},
    {"workloads/vcopy-mi200/SQ_INST_LEVEL_LDS.csv", 3, 52320, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi200/SQ_INST_LEVEL_SMEM.csv", 3, 52320, "SQ_ACCUM_PREV_HIRES", 71274832},
    {"workloads/vcopy-mi200/SQ_INST_LEVEL_VMEM.csv", 3, 52320, "SQ_ACCUM_PREV_HIRES", 166836552},
    {"workloads/vcopy-mi200/SQ_LEVEL_WAVES.csv", 3, 52320, "SQ_ACCUM_PREV_HIRES", 201977660},
    {"workloads/vcopy-mi200/pmc_perf.csv", 3, 52320, "TCC_WRITE[31]", 12288},
    {"workloads/vcopy-mi200/timestamps.csv", 3, 52320, "Grid_Size", 3145728},
    {"workloads/vcopy-mi300a/SQ_IFETCH_LEVEL.csv", 3, 19470, "SQ_ACCUM_PREV_HIRES", 4366944},
    {"workloads/vcopy-mi300a/SQ_INST_LEVEL_LDS.csv", 3, 19470, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi300a/SQ_INST_LEVEL_SMEM.csv", 3, 19470, "SQ_ACCUM_PREV_HIRES", 61222568},
    {"workloads/vcopy-mi300a/SQ_INST_LEVEL_VMEM.csv", 3, 19470, "SQ_ACCUM_PREV_HIRES", 107628744},
    {"workloads/vcopy-mi300a/SQ_LEVEL_WAVES.csv", 3, 19470, "SQ_ACCUM_PREV_HIRES", 135170444},
    {"workloads/vcopy-mi300a/pmc_perf.csv", 3, 19470, "TCP_TD_TCP_STALL_CYCLES_sum", 5598},
    {"workloads/vcopy-mi300a/timestamps.csv", 3, 19470, "Grid_Size", 3145728},
    {"workloads/vcopy-mi300x-rounded-times/SQ_IFETCH_LEVEL.csv", 3, 0, "SQ_ACCUM_PREV_HIRES", 5346520},
    {"workloads/vcopy-mi300x-rounded-times/SQ_INST_LEVEL_LDS.csv", 3, 0, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi300x-rounded-times/SQ_INST_LEVEL_SMEM.csv", 3, 0, "SQ_ACCUM_PREV_HIRES", 874274192},
    {"workloads/vcopy-mi300x-rounded-times/SQ_INST_LEVEL_VMEM.csv", 3, 0, "SQ_ACCUM_PREV_HIRES", 102116504},
    {"workloads/vcopy-mi300x-rounded-times/SQ_LEVEL_WAVES.csv", 3, 0, "SQ_ACCUM_PREV_HIRES", 434234796},
    {"workloads/vcopy-mi300x-rounded-times/pmc_perf.csv", 3, 0, "TCP_TCC_WRITE_REQ_sum", 393216},
    {"workloads/vcopy-mi300x-rounded-times/timestamps.csv", 3, 0, "Grid_Size", 3145728},
    {"workloads/vcopy-mi300x/SQ_IFETCH_LEVEL.csv", 3, 44600, "SQ_ACCUM_PREV_HIRES", 4912816},
    {"workloads/vcopy-mi300x/SQ_INST_LEVEL_LDS.csv", 3, 44600, "SQ_ACCUM_PREV_HIRES", 0},
    {"workloads/vcopy-mi300x/SQ_INST_LEVEL_SMEM.csv", 3, 44600, "SQ_ACCUM_PREV_HIRES", 840178864},
    {"workloads/vcopy-mi300x/SQ_INST_LEVEL_VMEM.csv", 3, 44600, "SQ_ACCUM_PREV_HIRES", 79082424},
    {"workloads/vcopy-mi300x/SQ_LEVEL_WAVES.csv", 3, 44600, "SQ_ACCUM_PREV_HIRES", 387257620},
    {"workloads/vcopy-mi300x/pmc_perf.csv", 3, 44600, "TCP_TCC_WRITE_REQ_sum", 393216},
    {"workloads/vcopy-mi300x/timestamps.csv", 3, 44600, "Grid_Size", 3145728},
    {"workloads/vcopy-mi350/pmc_perf.csv", 3, 55546, "TCP_TCP_LATENCY_sum", 30826446},
};

static void every_file_has_its_rows_and_totals(void **state)
{
    for (const Facts *facts = files; facts < files + COUNT_OF(files); facts++) {
        const Profile *profile = load(*state, shared_data(*state, facts->path));
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_int_equal(table->row_count, facts->dispatches);
        assert_int_equal(profile->rows_left_out, 0);
        assert_int_equal(table_find(table, "duration_ns")->absent, facts->duration_ns == 0);
        assert_int_equal(column_total(*state, table, "duration_ns").integer, facts->duration_ns);
        assert_near(value_to_real(column_total(*state, table, facts->column)), facts->total, 1e-6);
        assert_lacks(all_notices(*state), "which is not a");
    }
}

static void folders_hold_their_executions_and_workloads(void **state)
{
    static const char *const expected[][2] = {
        {"rocprof-v1/laplacian", " data_movement:1004 results:1004"},
        {"rocprofv3/attention", " hit_rate_counter_collection:241"},
        {"rocprofv3/docs-2024", " kernel_trace:7 counter_collection:7 memory_copy_trace+2"},
        {"rocprofv3/docs-2025",
         " kernel_trace:9 counter_collection:4 hip_trace+17 memory_copy_trace+4 rocpd-to-csv+13"},
        {"rocprofv3/llamacpp", " decode_fetch_counter_collection:34 decode:144+920 "
                               "decode_stall_counter_collection:34 prefill_kernel_trace:1128"},
        {"workloads/pytorch-mi300", " pytorch-mi300:270 no_swizzle_pmc_perf:270"},
        {"workloads/long-form-mi300x", " long-form-mi300x:3"},
        {"workloads/vcopy-mi100-passes", " vcopy-mi100-passes:3"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        load(fixture, shared_data(fixture, expected[i][0]));
        Text found = {0};
        for (size_t k = 0; k < fixture->profiles.count; k++) {
            Table *const *tables = fixture->profiles.items[k]->tables;
            text_printf(&found, " %s", fixture->profiles.items[k]->name);
            if (tables[SUBJECT_DISPATCHES])
                text_printf(&found, ":%zu", tables[SUBJECT_DISPATCHES]->row_count);
            if (tables[SUBJECT_ACTIVITIES])
                text_printf(&found, "+%zu", tables[SUBJECT_ACTIVITIES]->row_count);
        }
        assert_string_equal(text_string(&found), expected[i][1]);
        text_done(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_file_has_its_rows_and_totals),
        FIXTURE_TEST(folders_hold_their_executions_and_workloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
