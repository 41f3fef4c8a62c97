// cuSPARSE's product of a CSR matrix and a dense vector.
#pragma once
enum cusparseStatus_t { CUSPARSE_STATUS_SUCCESS };
enum cusparseOperation_t { CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE };
enum cusparseIndexType_t { CUSPARSE_INDEX_32I = 2 };
enum cusparseIndexBase_t { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE };
enum cusparseSpMVAlg_t { CUSPARSE_SPMV_ALG_DEFAULT, CUSPARSE_SPMV_CSR_ALG1 = 2, CUSPARSE_SPMV_CSR_ALG2 };
enum cudaDataType { CUDA_R_32F, CUDA_R_64F };

struct cusparseSpMatDescr {
  int64_t rows, columns, count;
  const void *starts, *indices, *values;
  cusparseIndexBase_t base;
  cudaDataType type;
};
struct cusparseDnVecDescr {
  int64_t length;
  void* values;
  cudaDataType type;
};
using cusparseHandle_t = struct cusparseContext*;
using cusparseSpMatDescr_t = cusparseSpMatDescr*;
using cusparseDnVecDescr_t = cusparseDnVecDescr*;
using cusparseConstSpMatDescr_t = const cusparseSpMatDescr*;
using cusparseConstDnVecDescr_t = const cusparseDnVecDescr*;

#define KERNGRAD_CUSPARSE(name, parameters, ...) \
  inline cusparseStatus_t cusparse##name parameters { return (__VA_ARGS__), CUSPARSE_STATUS_SUCCESS; }
KERNGRAD_CUSPARSE(Create, (cusparseHandle_t* handle), *handle = nullptr)
KERNGRAD_CUSPARSE(Destroy, (cusparseHandle_t), 0)
KERNGRAD_CUSPARSE(SetStream, (cusparseHandle_t, cudaStream_t), 0)
KERNGRAD_CUSPARSE(CreateCsr,
                  (cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t count, void* starts, void* indices,
                   void* values, cusparseIndexType_t, cusparseIndexType_t, cusparseIndexBase_t base, cudaDataType type),
                  *matrix = new cusparseSpMatDescr{rows, columns, count, starts, indices, values, base, type})
KERNGRAD_CUSPARSE(CreateDnVec, (cusparseDnVecDescr_t* vector, int64_t length, void* values, cudaDataType type),
                  *vector = new cusparseDnVecDescr{length, values, type})
KERNGRAD_CUSPARSE(DnVecSetValues, (cusparseDnVecDescr_t vector, void* values), vector->values = values)
KERNGRAD_CUSPARSE(DestroySpMat, (cusparseConstSpMatDescr_t matrix), delete matrix)
KERNGRAD_CUSPARSE(DestroyDnVec, (cusparseConstDnVecDescr_t vector), delete vector)
KERNGRAD_CUSPARSE(ConstDnVecGet, (cusparseConstDnVecDescr_t vector, int64_t* length, const void** values, cudaDataType* type),
                  *length = vector->length, *values = vector->values, *type = vector->type)
KERNGRAD_CUSPARSE(ConstCsrGet,
                  (cusparseConstSpMatDescr_t a, int64_t* rows, int64_t* columns, int64_t* count, const void** starts,
                   const void** indices, const void** values, cusparseIndexType_t* start_type, cusparseIndexType_t* index_type,
                   cusparseIndexBase_t* base, cudaDataType* type),
                  *rows = a->rows, *columns = a->columns, *count = a->count, *starts = a->starts, *indices = a->indices,
                  *values = a->values, *start_type = *index_type = CUSPARSE_INDEX_32I, *base = a->base, *type = a->type)

namespace kerngrad::cpu {
template <class T>
void sparse_product(bool is_transposed, const void* alpha, const cusparseSpMatDescr& a, const void* from, const void* beta,
                    const cusparseDnVecDescr& to) {
  const int *starts = (const int*)a.starts, *indices = (const int*)a.indices;
  const T *x = (const T*)from, *values = (const T*)a.values, keep = *(const T*)beta;
  T* y = (T*)to.values;
  for (int i = 0; i < to.length; i++) y[i] = keep == 0 ? 0 : keep * y[i];
  for (int row = 0; row < a.rows; row++)
    for (int i = starts[row] - a.base; i < starts[row + 1] - a.base; i++)
      y[is_transposed ? indices[i] - a.base : row] += *(const T*)alpha * values[i] * x[is_transposed ? row : indices[i] - a.base];
}
}  // namespace kerngrad::cpu

KERNGRAD_CUSPARSE(SpMV_bufferSize,
                  (cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t, cusparseConstDnVecDescr_t,
                   const void*, cusparseDnVecDescr_t, cudaDataType, cusparseSpMVAlg_t, size_t* bytes),
                  *bytes = 8)
KERNGRAD_CUSPARSE(SpMV,
                  (cusparseHandle_t, cusparseOperation_t operation, const void* alpha, cusparseConstSpMatDescr_t a,
                   cusparseConstDnVecDescr_t x, const void* beta, cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t, void*),
                  (type == CUDA_R_32F ? kerngrad::cpu::sparse_product<float> : kerngrad::cpu::sparse_product<double>)(
                      operation != CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, *a, x->values, beta, *y))
